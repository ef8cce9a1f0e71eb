// Package listing writes references in the formats that clients ask for.
package listing

import (
	"bytes"

	"ingle.example/refserver/internal/repo"
)

// FlushPacket ends a list of packets.
const FlushPacket = "0000"

// WriteJSON writes one line of JSON, with prefix cut from the name. A validated name needs no escaping.
func WriteJSON(out *bytes.Buffer, ref repo.Ref, prefix string) {
	out.WriteString(`{"name":"`)
	out.Write(ref.Name[len(prefix):])
	out.WriteString(`","kind":"`)
	out.Write(ref.Kind)
	out.WriteString(`","id":"`)
	out.Write(ref.ID)
	out.WriteString("\"}\n")
}

// WritePacketHeader starts a Git packet: four hexadecimal digits of length, which count themselves too.
func WritePacketHeader(out *bytes.Buffer, payloadSize int) {
	for shift := 12; shift >= 0; shift -= 4 {
		out.WriteByte("0123456789abcdef"[(payloadSize+4)>>shift&0xf])
	}
}

// WritePlain writes the line "ID NAME", which is len(ID)+len(Name)+2 bytes long.
func WritePlain(out *bytes.Buffer, ref repo.Ref) {
	out.Write(ref.ID)
	out.WriteByte(' ')
	out.Write(ref.Name)
	out.WriteByte('\n')
}
