package main

import (
	"bytes"
	"fmt"
	"net/http"

	"ingle.example/refserver/internal/repo"
	"ingle.example/refserver/internal/service"
)

// recovery is a middleware that turns a panic into an error. It costs next to nothing,
// but puts new frames above every handler, so that no request's stack equals one of version 1.
type recovery struct {
	next service.Handler
}

func (r recovery) handle(out *bytes.Buffer, repository *repo.Repository, request *http.Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("handler panicked: %v", cause)
		}
	}()
	return r.next(out, repository, request)
}
