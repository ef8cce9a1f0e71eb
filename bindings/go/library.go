package delta

/*
#cgo pkg-config: ingle-delta-static
#include <stdlib.h>
#include <ingle/delta.h>

typedef struct {
	int status;
	const void* delta;
	size_t size;
	uint64_t clamped_values;
} result;

// One crossing for each profile. The result is a value, because a Go variable whose address C sees is allocated.
// The stream is a void*, because Go 1.19 allocates to check a pointer to an incomplete type.
static result take_step(void* stream, const char* profile, size_t size, _Bool restarted) {
	result r;
	const uint64_t clamped_before = ingle_delta_counter(stream, INGLE_DELTA_COUNTER_CLAMPED_VALUES);
	if (restarted) ingle_delta_restart(stream);
	r.status = ingle_delta_next(stream, NULL, profile, size, &r.delta, &r.size);
	r.clamped_values = ingle_delta_counter(stream, INGLE_DELTA_COUNTER_CLAMPED_VALUES) - clamped_before;
	return r;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

// A libraryStream is the fast method: a stream of libingle-delta, with its own workspace.
type libraryStream struct{ handle *C.ingle_delta_stream }

func newLibraryStream(o Options) (method, error) {
	types := make([]C.ingle_delta_sample_type, len(o.Cumulative)+1) // Never empty: NULL would mean the default types.
	for i, t := range o.Cumulative {
		types[i]._type, types[i].unit = C.CString(t.Type), C.CString(t.Unit)
		defer C.free(unsafe.Pointer(types[i]._type))
		defer C.free(unsafe.Pointer(types[i].unit))
	}
	s := libraryStream{C.ingle_delta_stream_new(&types[0], C.size_t(len(o.Cumulative)))}
	if s.handle == nil {
		return nil, errors.New("delta: out of memory")
	}
	// withDefaults has checked the values, so these cannot fail.
	C.ingle_delta_set_option(s.handle, C.INGLE_DELTA_OPTION_MAX_PROFILE_BYTES, C.uint64_t(o.MaxProfileBytes))
	if o.Gzip {
		C.ingle_delta_set_option(s.handle, C.INGLE_DELTA_OPTION_GZIP, 1)
	}
	return s, nil
}

func (s libraryStream) next(profile []byte, restarted bool) (step, error) {
	var start *C.char
	if len(profile) > 0 {
		start = (*C.char)(unsafe.Pointer(&profile[0]))
	}
	r := C.take_step(unsafe.Pointer(s.handle), start, C.size_t(len(profile)), C._Bool(restarted))
	if r.status < 0 {
		return step{}, s.failure(r.status)
	}
	// Outcome has the values of the library's statuses.
	return step{Outcome(r.status), unsafe.Slice((*byte)(r.delta), r.size), uint64(r.clamped_values)}, nil
}

func (s libraryStream) failure(status C.int) error {
	message := C.GoString(C.ingle_delta_error(s.handle))
	switch status {
	case C.INGLE_DELTA_ERROR_PROFILE:
		return fmt.Errorf("%w: %s", ErrBadProfile, message)
	case C.INGLE_DELTA_ERROR_TOO_LARGE:
		return fmt.Errorf("%w: %s", ErrTooLarge, message)
	}
	return errors.New("delta: " + message)
}

func (s libraryStream) stateBytes() uint64 {
	return uint64(C.ingle_delta_counter(s.handle, C.INGLE_DELTA_COUNTER_STATE_BYTES))
}

func (s libraryStream) close() { C.ingle_delta_stream_free(s.handle) }
