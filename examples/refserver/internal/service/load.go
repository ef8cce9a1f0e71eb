package service

import (
	"context"
	"io"
	"log"
	"net/http"
	"sync"
	"time"
)

// Requests go out in bursts, as from a web page, so that they compete for the repository.
const burstSize = 4

// requestPath picks the nth request. Few touch tags, yet those dominate on a node that has many.
func requestPath(n int) string {
	switch {
	case n%40 == 3:
		return "/tags"
	case n%40 == 23:
		return "/info/refs"
	case n%4 == 1:
		return "/resolve?branch=main"
	default:
		return "/branches"
	}
}

// generateLoad sends rate requests a second until ctx ends, or fewer when the service cannot keep up.
func generateLoad(ctx context.Context, baseURL string, rate int) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: burstSize}}
	defer client.CloseIdleConnections()
	ticker := time.NewTicker(burstSize * time.Second / time.Duration(rate))
	defer ticker.Stop()
	for sent := 0; ; sent += burstSize {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			sendBurst(ctx, client, baseURL, sent)
		}
	}
}

func sendBurst(ctx context.Context, client *http.Client, baseURL string, first int) {
	var burst sync.WaitGroup
	for i := first; i < first+burstSize; i++ {
		burst.Add(1)
		go func(path string) {
			defer burst.Done()
			if err := fetch(ctx, client, baseURL+path); err != nil && ctx.Err() == nil {
				log.Println("self-load:", err)
			}
		}(requestPath(i))
	}
	burst.Wait()
}

func fetch(ctx context.Context, client *http.Client, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
