package main

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"ingle.example/refserver/internal/repo"
)

func TestRecoveryTurnsPanicIntoError(t *testing.T) {
	broken := func(*bytes.Buffer, *repo.Repository, *http.Request) error { panic("out of tags") }
	err := recovery{next: broken}.handle(nil, nil, nil)
	if err == nil || !strings.Contains(err.Error(), "out of tags") {
		t.Errorf("got %v, want the cause of the panic", err)
	}
}
