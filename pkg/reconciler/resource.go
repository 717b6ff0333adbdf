package reconciler

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// Resource is what a [Syncer] is asked to keep or to delete.
type Resource struct {
	// ID is the ARM ID, as in /subscriptions/ID/resourceGroups/shop.
	ID         string
	APIVersion string

	// Model is the body of the PUT: a model of the Azure SDK, or a json.RawMessage. Ensure needs either it or Modify.
	// Delete needs neither, but uses them to tell the resource from a successor of the same name.
	Model json.Marshaler
	// Modify makes the body from the live resource, which is nil if there is none. See [Modify] for a typed one.
	// It may be called several times in one step, so it must depend on nothing that changes meanwhile.
	Modify func(live []byte) ([]byte, error)

	// Ownership is what the last [Outcome] for this resource gave, or "".
	Ownership string
	// Adopt is the consent to take the resource over if it exists already.
	Adopt bool

	// Client, if set, replaces Options.Client.
	Client *arm.Client
	// Secrets, Rules and MaxAge are as in [Desired].
	Secrets []Secret
	Rules   []byte
	MaxAge  time.Duration
}

// Modify returns a [Resource.Modify] that has change edit a model of the Azure SDK. The model is empty if the resource is missing.
// What the model has no field for is sent back as Azure showed it, unless it lies in an array that change has edited.
func Modify[M any](change func(model *M) error) func(live []byte) ([]byte, error) {
	return func(live []byte) ([]byte, error) {
		model := new(M)
		if live != nil {
			if err := json.Unmarshal(live, model); err != nil {
				return nil, fmt.Errorf("the live resource is no %T: %w", *model, err)
			}
		}
		before, err := json.Marshal(model)
		if err != nil {
			return nil, err
		}
		if err := change(model); err != nil {
			return nil, err
		}
		after, err := json.Marshal(model)
		switch {
		case err != nil || live == nil:
			return after, err
		case bytes.Equal(before, after):
			return live, nil
		}
		patch, err := jsonpatch.CreateMergePatch(before, after)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(live, patch)
	}
}

func (r *Resource) address() (Address, error) {
	id, err := arm.ParseID(r.ID)
	if err != nil {
		return Address{}, err
	}
	return Address{id, r.APIVersion}, arm.CheckAPIVersion(r.APIVersion)
}

func (r *Resource) desired() (desired Desired, err error) {
	desired = Desired{Secrets: r.Secrets, Rules: r.Rules, MaxAge: r.MaxAge}
	switch {
	case (r.Model == nil) == (r.Modify == nil):
		return desired, errors.New("the resource needs either a Model or a Modify")
	case r.Modify != nil:
		desired.Body = drift.Modify(r.Modify).Seed()
	default:
		if desired.Body, err = json.Marshal(r.Model); err != nil {
			return desired, fmt.Errorf("the model does not marshal: %w", err)
		}
	}
	return desired, nil
}

// Outcome is where a step of a [Syncer] has left a resource. It holds no secret, apart from those in Live.
type Outcome struct {
	// Done says that the resource is settled, or that its deletion has ended. Whatever depends on it may go on.
	Done bool
	// RequeueAfter is when to call again. After Ensure is Done, that is the next periodic sync.
	RequeueAfter time.Duration

	// Reason and Message suit a condition. They stay the same as long as nothing changes.
	Reason, Message string
	// Stalled says that the resource will not get on until someone acts, as when Azure refuses the body or the resource is someone else's.
	Stalled bool
	// Drifted says that the resource shows an outside change, and that a setting such as on-drift: report withholds the repair.
	Drifted bool

	// Live is the body that Azure has shown in this step, if it has. See [Outcome.Decode].
	Live []byte
	// Put is set if this step has sent a PUT, and says why.
	Put *Put
	// Ownership says whether the resource is the owner's. Store it in the owner's status, and pass it back as [Resource.Ownership].
	// The record on the owner says the same, but is lost with the key or the annotations.
	Ownership string
}

// Decode fills a model of the Azure SDK from Live.
func (o Outcome) Decode(model json.Unmarshaler) error {
	if o.Live == nil {
		return errors.New("this step has not read the resource")
	}
	return model.UnmarshalJSON(o.Live)
}
