// Version 1 of the example service collects every listing in memory before it answers.
package main

import (
	"bytes"
	"net/http"

	"ingle.example/refserver/internal/listing"
	"ingle.example/refserver/internal/repo"
	"ingle.example/refserver/internal/service"
)

func main() {
	service.Main(map[string]service.Handler{
		"/branches":  handleBranches,
		"/tags":      handleTags,
		"/info/refs": handleInfoRefs,
		"/resolve":   handleResolve,
	})
}

func handleBranches(out *bytes.Buffer, repository *repo.Repository, _ *http.Request) error {
	return listRefs(out, repository, repo.Branches)
}

func handleTags(out *bytes.Buffer, repository *repo.Repository, _ *http.Request) error {
	return listRefs(out, repository, repo.Tags)
}

func handleInfoRefs(out *bytes.Buffer, repository *repo.Repository, _ *http.Request) error {
	refs, err := readRefs(repository, repo.AllRefs)
	for _, ref := range refs {
		advertiseRef(out, ref)
	}
	out.WriteString(listing.FlushPacket)
	return err
}

func handleResolve(out *bytes.Buffer, repository *repo.Repository, request *http.Request) error {
	name := repo.Branches + request.FormValue("branch")
	refs, err := readRefs(repository, name)
	if err != nil {
		return err
	}
	for _, ref := range refs {
		if string(ref.Name) == name {
			listing.WritePlain(out, ref)
			return nil
		}
	}
	return service.ErrNotFound
}

func listRefs(out *bytes.Buffer, repository *repo.Repository, prefix string) error {
	refs, err := readRefs(repository, prefix)
	for _, ref := range refs {
		listing.WriteJSON(out, ref, prefix)
	}
	return err
}

func readRefs(repository *repo.Repository, prefix string) ([]repo.Ref, error) {
	stream := repository.ForEachRef(prefix)
	defer stream.Close()
	return parseRefs(stream)
}

func advertiseRef(out *bytes.Buffer, ref repo.Ref) {
	listing.WritePacketHeader(out, len(ref.ID)+len(ref.Name)+2)
	listing.WritePlain(out, ref)
}
