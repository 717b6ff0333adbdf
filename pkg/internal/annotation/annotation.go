// Package annotation names the annotations by which users steer an object.
package annotation

// The annotations.
const (
	Policy         = "putless.dev/reconcile-policy"
	ASOPolicy      = "serviceoperator.azure.com/reconcile-policy"
	OnDrift        = "putless.dev/on-drift"
	Paused         = "putless.dev/paused"
	Adopt          = "putless.dev/adopt"
	Protect        = "putless.dev/protect"
	DeleteContents = "putless.dev/delete-contents"
	Undeclared     = "putless.dev/undeclared"
	ForcePut       = "putless.dev/force-put"
)

// Waive lists the paths at which putless validate is to report nothing. The operator does not read it.
const Waive = "putless.dev/waive"

// Detached is written by putless. It lists the resources beneath an object's own that are meant to stay.
const Detached = "putless.dev/detached"

// Size is what the annotations count towards the API server's limit.
func Size(annotations map[string]string) (size int) {
	for name, value := range annotations {
		size += len(name) + len(value)
	}
	return size
}
