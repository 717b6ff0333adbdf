package kube

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/intercept"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/rules/rulefile"
	"github.com/putless/putless/pkg/state"
)

// Part of the 256 KiB for annotations is kept free for the object's owner. Snapshots are dropped before records are.
const (
	headroomOfSnapshots = 64 << 10
	headroomOfRecords   = 32 << 10
)

var (
	recordNames  = []string{state.HashAnnotation, state.RecordAnnotation, state.SnapshotAnnotation}
	settingNames = []string{annotation.Paused, annotation.OnDrift, annotation.Adopt, annotation.Policy, annotation.ForcePut, rulefile.Annotation}
	// padding is shown to the store as an extra annotation, so that it drops a snapshot while headroomOfSnapshots is still free.
	padding = strings.Repeat(" ", headroomOfSnapshots)

	errFull = errors.New("the object's annotations have no room for another record")
)

// slot is the suffix of the three annotations of one record. That of an object's first resource is "".
type slot string

func slotOf(annotations map[string]string, id arm.ID) slot {
	sum := sha256.Sum256([]byte(id.Key()))
	own := slot("." + hex.EncodeToString(sum[:8]))
	first := state.Unverified(annotations).ID
	if strings.EqualFold(first, id.String()) || first == "" && own.record(annotations) == "" {
		return ""
	}
	return own
}

// slots yields the object's records, without verifying them.
func slots(annotations map[string]string) iter.Seq2[slot, drift.Record] {
	return func(yield func(slot, drift.Record) bool) {
		for name, value := range annotations {
			suffix, ok := strings.CutPrefix(name, state.RecordAnnotation)
			if ok && holdsRecord(name) && !yield(slot(suffix), state.Unverified(map[string]string{state.RecordAnnotation: value})) {
				return
			}
		}
	}
}

func (s slot) record(annotations map[string]string) string {
	return annotations[state.RecordAnnotation+string(s)]
}

// changes is the patch that gives the slot these values, and removes those that are "".
func (s slot) changes(values map[string]string) map[string]*string {
	changes := map[string]*string{}
	for _, name := range recordNames {
		changes[name+string(s)] = nil
		if value := values[name]; value != "" {
			changes[name+string(s)] = &value
		}
	}
	return changes
}

func holdsRecord(name string) bool {
	return slices.ContainsFunc(recordNames, func(ours string) bool { return name == ours || strings.HasPrefix(name, ours+".") })
}

func withoutRecords(annotations map[string]string) map[string]string {
	others := map[string]string{}
	for name, value := range annotations {
		if !holdsRecord(name) {
			others[name] = value
		}
	}
	return others
}

// holder is one resource's view of the object. It serves one call.
type holder struct {
	binding *binding
	id      arm.ID
	owner   string
	view    map[string]string
}

func (b *binding) holder(id arm.ID) *holder {
	return &holder{binding: b, id: id, owner: string(b.obj.GetUID()) + id.Key(), view: b.view(id)}
}

// view returns the annotations with this resource's record under the unsuffixed names. The others stay, since they count towards the size limit.
func (b *binding) view(id arm.ID) map[string]string {
	annotations := b.obj.GetAnnotations()
	view, suffix := map[string]string{"": padding}, string(slotOf(annotations, id))
	maps.Copy(view, annotations)
	if b.version != "" && b.version != b.obj.GetResourceVersion() {
		// The caller's copy is stale. An old force-put value would look new beside a fresh record.
		maps.DeleteFunc(view, func(name, _ string) bool { return slices.Contains(settingNames, name) })
		maps.Copy(view, b.settings)
	}
	for _, name := range recordNames {
		view[name], view[name+suffix] = annotations[name+suffix], annotations[name]
	}
	return view
}

func (h *holder) Owner() string                  { return h.owner }
func (h *holder) Annotations() map[string]string { return h.view }

// Size implements state.Sized.
func (h *holder) Size() int {
	h.binding.mu.Lock()
	defer h.binding.mu.Unlock()
	data, _ := json.Marshal(h.binding.obj) // It was decoded from the API server.
	return len(data)
}

// Annotate fails if this record has changed since it was read. Changes to the rest of the object do not matter.
func (h *holder) Annotate(ctx context.Context, values map[string]string, _ bool) error {
	b := h.binding
	b.mu.Lock()
	defer b.mu.Unlock()
	err := b.write(ctx, func(annotations map[string]string) (map[string]*string, error) {
		slot := slotOf(annotations, h.id)
		switch current := slot.record(annotations); {
		case current != h.view[state.RecordAnnotation]:
			return nil, intercept.ErrConflict
		case current == "" && annotation.Size(annotations)+annotation.Size(values) > validation.TotalAnnotationSizeLimitB-headroomOfRecords:
			return nil, errFull
		}
		return slot.changes(values), nil
	})
	if err == nil {
		h.view = b.view(h.id)
	}
	return err
}
