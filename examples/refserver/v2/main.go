// Version 2 of the example service gives the answers of version 1, but writes each reference as it is parsed.
package main

import (
	"bytes"
	"net/http"

	"ingle.example/refserver/internal/listing"
	"ingle.example/refserver/internal/repo"
	"ingle.example/refserver/internal/service"
)

func main() {
	handlers := map[string]service.Handler{
		"/branches":  handleBranches,
		"/tags":      handleTags,
		"/info/refs": handleInfoRefs,
		"/resolve":   handleResolve,
	}
	for path, handler := range handlers {
		handlers[path] = recovery{next: handler}.handle
	}
	service.Main(handlers)
}

func handleBranches(out *bytes.Buffer, repository *repo.Repository, _ *http.Request) error {
	return listRefs(out, repository, repo.Branches)
}

func handleTags(out *bytes.Buffer, repository *repo.Repository, _ *http.Request) error {
	return listRefs(out, repository, repo.Tags)
}

func handleInfoRefs(out *bytes.Buffer, repository *repo.Repository, _ *http.Request) error {
	err := readRefs(repository, repo.AllRefs, func(ref repo.Ref) { writeRefPacket(out, ref) })
	out.WriteString(listing.FlushPacket)
	return err
}

func handleResolve(out *bytes.Buffer, repository *repo.Repository, request *http.Request) error {
	name := repo.Branches + request.FormValue("branch")
	err := readRefs(repository, name, func(ref repo.Ref) {
		if string(ref.Name) == name {
			listing.WritePlain(out, ref)
		}
	})
	if err == nil && out.Len() == 0 {
		return service.ErrNotFound
	}
	return err
}

func listRefs(out *bytes.Buffer, repository *repo.Repository, prefix string) error {
	return readRefs(repository, prefix, func(ref repo.Ref) { listing.WriteJSON(out, ref, prefix) })
}

func readRefs(repository *repo.Repository, prefix string, visit func(repo.Ref)) error {
	stream := repository.ForEachRef(prefix)
	defer stream.Close()
	return parseRefs(stream, visit)
}

// writeRefPacket is advertiseRef of version 1 under a new name.
func writeRefPacket(out *bytes.Buffer, ref repo.Ref) {
	listing.WritePacketHeader(out, len(ref.ID)+len(ref.Name)+2)
	listing.WritePlain(out, ref)
}
