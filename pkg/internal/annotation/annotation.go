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
	ForcePut       = "putless.dev/force-put"
)
