package state

import (
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/annotation"
)

const (
	// maxAnnotationBytes is what Kubernetes allows for all annotations of an object.
	maxAnnotationBytes = 256 << 10
	// maxObjectBytes is etcd's default limit of 1.5 MiB, less room for the status and the record to grow.
	maxObjectBytes = 1536<<10 - 128<<10
)

// Sized is a Holder that can tell its size. A Store leaves the snapshot off one that is near etcd's limit.
type Sized interface {
	// Size is the length of the whole object as JSON, with the annotations last seen.
	Size() int
}

// fits reports whether the object stays within its size limits if the stamp replaces the current one.
func (s stamp) fits(holder Holder) bool {
	annotations, growth := holder.Annotations(), 0
	for name, value := range s.annotations() {
		growth += len(value) - len(annotations[name])
		if _, present := annotations[name]; !present {
			growth += len(name)
		}
	}
	return annotation.Size(annotations)+growth <= maxAnnotationBytes && canGrow(holder, growth)
}

// canGrow reports whether the whole object stays clear of etcd's limit, as far as it can tell.
func canGrow(holder Holder, growth int) bool {
	sized, ok := holder.(Sized)
	return !ok || sized.Size()+growth <= maxObjectBytes
}

// tooLarge recognizes the refusals of etcd, gRPC and the API server. The first two reach a client only as text.
func tooLarge(err error) bool {
	return err != nil && slices.ContainsFunc([]string{"too large", "larger than max"}, func(words string) bool {
		return strings.Contains(err.Error(), words)
	})
}
