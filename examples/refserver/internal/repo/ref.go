package repo

import (
	"bytes"
	"errors"
	"fmt"
)

// ErrMalformedLine is what a parser returns for a line without three fields.
var ErrMalformedLine = errors.New("a reference line must be ID KIND NAME")

// Ref is one parsed line of ForEachRef.
type Ref struct {
	ID   []byte // in hexadecimal
	Kind []byte // "commit" or "tag"
	Name []byte // with its prefix, such as refs/heads/main
}

// Validate rejects names that would be unsafe in a listing.
func (r Ref) Validate() error {
	if bytes.Contains(r.Name, []byte("..")) || bytes.ContainsAny(r.Name, " ~^:?*[\\\"") {
		return fmt.Errorf("bad reference name %q", r.Name)
	}
	return nil
}
