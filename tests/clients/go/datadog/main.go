// The shop, profiled by dd-trace-go.
package main

import (
	"context"
	"log"
	"time"

	"github.com/DataDog/dd-trace-go/v2/ddtrace/tracer"
	"github.com/DataDog/dd-trace-go/v2/profiler"

	"ingle/tests/clients/go/shop"
)

func main() {
	err := profiler.Start(
		profiler.WithPeriod(10*time.Second),
		profiler.WithProfileTypes(profiler.CPUProfile, profiler.HeapProfile, profiler.GoroutineProfile,
			profiler.MutexProfile, profiler.BlockProfile),
	)
	if err != nil {
		log.Fatal(err)
	}
	defer profiler.Stop()

	if err := tracer.Start(); err != nil {
		log.Fatal(err)
	}
	defer tracer.Stop()

	shop.Serve(func() { handle(context.Background()) })
}

func handle(ctx context.Context) {
	span, _ := tracer.StartSpanFromContext(ctx, "request", tracer.ResourceName("checkout"), tracer.SpanType("web"))
	defer span.Finish()
	shop.Checkout()
}
