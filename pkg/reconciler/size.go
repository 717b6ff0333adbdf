package reconciler

import "encoding/json"

// Size implements state.Sized.
func (h *holder) Size() int {
	data, _ := json.Marshal(h.obj) // It was decoded from the API server.
	return len(data)
}
