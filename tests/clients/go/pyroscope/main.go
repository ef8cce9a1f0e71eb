// The shop, profiled by pyroscope-go.
package main

import (
	"context"
	"log"
	"os"
	"runtime"
	"time"

	"github.com/grafana/pyroscope-go"

	"ingle/tests/clients/go/shop"
)

func main() {
	runtime.SetMutexProfileFraction(5)
	runtime.SetBlockProfileRate(10_000)
	profiler, err := pyroscope.Start(pyroscope.Config{
		ApplicationName:   "shop",
		ServerAddress:     os.Getenv("INGLE_SERVER"),
		BasicAuthUser:     "ingle",
		BasicAuthPassword: os.Getenv("INGLE_TOKEN"),
		Tags:              map[string]string{"region": "eu"},
		UploadRate:        10 * time.Second,
		ProfileTypes: append(pyroscope.DefaultProfileTypes, pyroscope.ProfileGoroutines,
			pyroscope.ProfileMutexDuration, pyroscope.ProfileBlockDuration),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer profiler.Stop()

	shop.Serve(func() { handle(context.Background()) })
}

func handle(ctx context.Context) {
	pyroscope.TagWrapper(ctx, pyroscope.Labels("endpoint", "checkout"), func(context.Context) {
		shop.Checkout()
	})
}
