package querier

import (
	"testing"

	querier "github.com/grafana/pyroscope/api/gen/proto/go/querier/v1"
	types "github.com/grafana/pyroscope/api/gen/proto/go/types/v1"
	"google.golang.org/protobuf/proto"
)

// lines has values by labels, and then by seconds after base.
type lines map[string]map[int64]float64

func linesOf(response *querier.SelectSeriesResponse) lines {
	all := lines{}
	for _, series := range response.Series {
		points := map[int64]float64{}
		for _, point := range series.Points {
			points[point.Timestamp/1000-base] = point.Value
		}
		all[labelsText(series.Labels)] = points
	}
	return all
}

func TestSeriesOverTime(t *testing.T) {
	inBothCodecs(t, startShop(t), func(t *testing.T, c client) {
		draw := func(more *querier.SelectSeriesRequest) *querier.SelectSeriesResponse {
			request := &querier.SelectSeriesRequest{ProfileTypeID: cpu, LabelSelector: "{}", Start: at(0), End: at(60), Step: 15}
			proto.Merge(request, more)
			return ask(c.SelectSeries, request)
		}
		average := types.TimeSeriesAggregationType_TIME_SERIES_AGGREGATION_TYPE_AVERAGE
		equal(t, "all", linesOf(draw(&querier.SelectSeriesRequest{})), lines{"": {15: 1000, 45: 70}})
		equal(t, "average", linesOf(draw(&querier.SelectSeriesRequest{Step: 60, Aggregation: &average})), lines{"": {60: 535}})
		equal(t, "call site", linesOf(draw(&querier.SelectSeriesRequest{StackTraceSelector: callSite})), lines{"": {15: 800, 45: 50}})
		equal(t, "the two largest groups", linesOf(draw(&querier.SelectSeriesRequest{GroupBy: []string{"version", "endpoint"}, Limit: proto.Int64(2)})),
			lines{"endpoint=cart,version=v1": {15: 700}, "version=v1": {15: 200}})

		exemplar := draw(&querier.SelectSeriesRequest{ExemplarType: types.ExemplarType_EXEMPLAR_TYPE_INDIVIDUAL}).Series[0].Points[1].Exemplars[0]
		equal(t, "exemplar", []any{exemplar.Timestamp, exemplar.Value, labelsText(exemplar.Labels)}, []any{at(30), int64(70), "service_name=shop,version=v2"})
		one := &querier.SelectMergeStacktracesRequest{ProfileTypeID: cpu, Start: at(0), End: at(60), ProfileIdSelector: []string{exemplar.ProfileId}}
		equal(t, "its profile", stacksOfGraph(ask(c.SelectMergeStacktraces, one).Flamegraph), second)
	})
}

func TestHeatmaps(t *testing.T) {
	inBothCodecs(t, startShop(t), func(t *testing.T, c client) {
		request := &querier.SelectHeatmapRequest{ProfileTypeID: cpu, Start: at(0), End: at(60), Step: 30}
		slots := ask(c.SelectHeatmap, request).Series[0].Slots
		equal(t, "ends", []int64{slots[0].Timestamp, slots[1].Timestamp}, []int64{at(30), at(60)})
		equal(t, "profiles", []any{slots[0].Counts[19], slots[1].Counts[0], slots[0].YMin[0]}, []any{int32(1), int32(1), 70.0})

		request.QueryType, request.ExemplarType = querier.HeatmapQueryType_HEATMAP_QUERY_TYPE_SPAN, types.ExemplarType_EXEMPLAR_TYPE_SPAN
		slots = ask(c.SelectHeatmap, request).Series[0].Slots
		equal(t, "slots and spans", []int{len(slots), len(slots[0].Exemplars)}, []int{1, 2})
		heaviest := slots[0].Exemplars[1]
		equal(t, "the heaviest span", []any{heaviest.SpanId, heaviest.TraceId, heaviest.Value}, []any{span, trace, int64(700)})
	})
}
