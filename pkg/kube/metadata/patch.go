// Package metadata patches the annotations and finalizers of an object of any kind.
// It is not part of the library that the manual describes, and may change in any release.
package metadata

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Patch is a JSON merge patch. ResourceVersion is a precondition, and a nil annotation is removed.
type Patch struct {
	ResourceVersion string             `json:"resourceVersion,omitempty"`
	Annotations     map[string]*string `json:"annotations,omitempty"`
	Finalizers      *[]string          `json:"finalizers,omitempty"`
}

// Send returns the patched object, and leaves obj as it is. It fails if another object has taken obj's name.
func (p Patch) Send(ctx context.Context, c client.Client, obj client.Object, opts ...client.PatchOption) (client.Object, error) {
	type withUID struct {
		UID types.UID `json:"uid,omitempty"`
		Patch
	}
	data, _ := json.Marshal(map[string]withUID{"metadata": {obj.GetUID(), p}}) // Strings always encode.
	reply := obj.DeepCopyObject().(client.Object)
	return reply, c.Patch(ctx, reply, client.RawPatch(types.MergePatchType, data), opts...)
}
