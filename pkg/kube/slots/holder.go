package slots

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/state"
)

// Part of the 256 KiB for annotations is kept free for the object's owner. Snapshots are dropped before records are.
const (
	headroomOfSnapshots = 64 << 10
	headroomOfRecords   = 32 << 10
	roomForRecords      = validation.TotalAnnotationSizeLimitB - headroomOfRecords
)

// padding is shown to the store as an extra annotation, so that it drops a snapshot while headroomOfSnapshots is still free.
var padding = strings.Repeat(" ", headroomOfSnapshots)

// Holder is one resource's view of the object, and a state.Holder. It serves one call.
type Holder struct {
	object *Object
	id     arm.ID
	owner  string
	view   map[string]string
}

// Holder returns the resource's view of the object as last seen.
func (o *Object) Holder(id arm.ID) *Holder {
	o.mu.Lock()
	defer o.mu.Unlock()
	return &Holder{object: o, id: id, owner: string(o.obj.GetUID()) + id.Key(), view: o.view(id)}
}

// view returns the annotations with this resource's record under the unsuffixed names. The others stay, since they count towards the size limit.
func (o *Object) view(id arm.ID) map[string]string {
	annotations := o.obj.GetAnnotations()
	view, suffix := map[string]string{"": padding}, string(slotOf(annotations, id))
	maps.Copy(view, annotations)
	if o.version != "" && o.version != o.obj.GetResourceVersion() {
		// The caller's copy is stale. An old force-put value would look new beside a fresh record.
		maps.DeleteFunc(view, func(name, _ string) bool { return isSetting(name) })
		maps.Copy(view, o.settings)
	}
	for _, name := range recordNames {
		view[name], view[name+suffix] = annotations[name+suffix], annotations[name]
	}
	return view
}

// Owner implements state.Holder.
func (h *Holder) Owner() string { return h.owner }

// Annotations implements state.Holder.
func (h *Holder) Annotations() map[string]string { return h.view }

// Size implements state.Sized.
func (h *Holder) Size() int {
	h.object.mu.Lock()
	defer h.object.mu.Unlock()
	data, _ := json.Marshal(h.object.obj) // It was decoded from the API server.
	return len(data)
}

// Annotate fails if this record has changed since it was read. Changes to the rest of the object do not matter.
func (h *Holder) Annotate(ctx context.Context, values map[string]string, _ bool) error {
	o := h.object
	o.mu.Lock()
	defer o.mu.Unlock()
	err := o.write(ctx, func(annotations map[string]string) (map[string]*string, error) {
		slot := slotOf(annotations, h.id)
		switch current, size := slot.record(annotations), annotation.Size(annotations); {
		case current != h.view[state.RecordAnnotation]:
			return nil, state.ErrConflict
		case current == "" && size+annotation.Size(values) > roomForRecords:
			return nil, fmt.Errorf("the object's annotations have no room for another record: they take %d KiB, and records may fill them up to %d", size>>10, roomForRecords>>10)
		}
		return slot.changes(values), nil
	})
	if err == nil {
		h.view = o.view(h.id)
	}
	return err
}
