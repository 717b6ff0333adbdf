package textutil

import (
	"testing"
	"unsafe"
)

func TestWithinChangesOnlyWhereTheTextLies(t *testing.T) {
	const whole = `{"id":"/a/B"}`
	for _, part := range []string{"/a/B", "/a/b", "", whole, whole + "x"} {
		if got := Within(whole, part); got != part {
			t.Errorf("%q became %q", part, got)
		}
	}
	if kept := whole; unsafe.StringData(Within(kept, "/a/B")) != unsafe.StringData(kept[7:]) {
		t.Error("the part has memory of its own")
	}
}
