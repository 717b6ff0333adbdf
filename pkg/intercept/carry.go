package intercept

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
	"github.com/putless/putless/pkg/state"
)

// maxCarriedPuts is how often one call is sent while the resource keeps changing under it.
const maxCarriedPuts = 3

// carrier builds a PUT that keeps the live values which rules preserve.
type carrier struct {
	*exchange
	id     arm.ID
	record drift.Record
	// annotation is the holder's own rules, which are part of rules.
	annotation string
	rules      *rules.Set
	apiVersion string
	claimed    func(id string) bool

	// refusal, if set, answers the caller in place of a PUT.
	refusal *http.Response
	// body and conditions are those of the next attempt. Without a body, the caller's request goes as it is.
	body       []byte
	conditions http.Header
	// live is the read that they come from.
	live *read
	// declared, if set, is the tombstone's Declared in the light of that read.
	declared string
}

// prepareCarry reads what the PUT must carry, and returns a refusal if it may not be sent. It comes before the record
// is voided, so that a refusal costs no PUT later. A read that this call has made already is used again.
func (x *exchange) prepareCarry(ctx context.Context, r *resource, holder state.Holder, live *read) *http.Response {
	annotation := annotationsOf(holder)[rulefile.Annotation]
	if !x.Carry || x.DryRun || x.Request.Method != http.MethodPut {
		return nil
	}
	if record := x.load(r, holder).stored; x.carrier == nil || x.carrier.annotation != annotation || x.carrier.record.Declared != record.Declared {
		x.carrier = &carrier{exchange: x, id: r.id, record: record, annotation: annotation, claimed: x.claims(ctx)}
		x.carrier.refusal = x.carrier.prepare(ctx, live)
	}
	return x.carrier.refusal
}

// claims returns drift.Desired.Claimed: a child is another object's if the caller has PUT it by itself.
// Without carrying, the caller's PUT is sent as it is, so nothing is given up.
func (x *exchange) claims(ctx context.Context) func(id string) bool {
	if !x.Carry || x.DryRun {
		return nil
	}
	return func(text string) bool {
		id, err := arm.ParseID(text)
		if err != nil {
			return false
		}
		holder, err := x.records.Peek(ctx, id)
		return err != nil || strings.EqualFold(state.Unverified(annotationsOf(holder)).ID, text)
	}
}

func (c *carrier) prepare(ctx context.Context, live *read) *http.Response {
	if c.Request.Body == nil || c.Body != nil && len(c.Body) == 0 {
		return nil // It describes no resource.
	}
	c.apiVersion = apiVersionIn(c.Request.URL)
	var err error
	c.rules, err = c.Rules.For(c.id.Type(), c.apiVersion).With("annotation "+rulefile.Annotation, []byte(c.annotation))
	if err = cmp.Or(c.RulesError, err); err != nil {
		return c.notCarried(ctx, fmt.Errorf("the rules cannot be read: %w", err), "")
	}
	if !c.rules.Root().PreservesBelow() {
		return nil
	}
	preserves := false
	if err := c.withRequest(nil, func(request *drift.Request) { preserves = request.Preserves() }); err != nil {
		c.Logger.ErrorContext(ctx, "Refusing a PUT, because the values that rules preserve cannot be added to its body", "id", c.id.String(), "error", err)
		return c.refuse(http.StatusBadRequest, "PutlessCannotCarry", "",
			"putless did not send this PUT, because it could erase values that rules preserve, and they cannot be added to it: "+err.Error())
	}
	if !preserves {
		return nil
	}
	if live != nil && !live.shared {
		return c.build(ctx, live)
	}
	return c.readAndBuild(ctx) // Where there is no etag, only the age of the read protects a value.
}

// withRequest parses the caller's body for as long as work takes.
func (c *carrier) withRequest(live []byte, work func(*drift.Request)) (err error) {
	if c.Body == nil || parsedSize(c.Body) > maxParsedSize {
		return errors.New("the body is too large, or cannot be read twice")
	}
	c.parsing(func() {
		var request *drift.Request
		if request, err = drift.NewRequest(c.Key, c.rules, drift.Desired{ID: c.id.String(), APIVersion: c.apiVersion, Body: c.Body, Claimed: c.claimed}); err == nil {
			work(request)
		}
	}, c.Body, live)
	return err
}

func (c *carrier) readAndBuild(ctx context.Context) *http.Response {
	live, err := c.fetch(resourceURL(c.Request.URL))
	if err != nil {
		return c.notCarried(ctx, err, "")
	}
	return c.build(ctx, live)
}

// build sets the next attempt from a read, or returns a refusal.
func (c *carrier) build(ctx context.Context, live *read) *http.Response {
	switch {
	case callerMustAct(live):
		return live.response(c.Request)
	case live.conditional && (live.Status == http.StatusNotModified || live.Status == http.StatusPreconditionFailed):
		return c.conditionFailed()
	}
	whole := *live
	whole.conditional = false // Past those two, a condition has not changed the answer.
	observed, outcome := c.withParts(c.id, c.rules, &whole), drift.Unavailable
	err := c.withRequest(observed.Body, func(request *drift.Request) { c.body, c.declared, outcome = request.Carry(c.record, observed) })
	if err != nil || c.body == nil {
		return c.notCarried(ctx, cmp.Or(err, readFailure(live)), messageOf(live))
	}

	c.live, c.conditions = live, http.Header{}
	switch wanted, etag := headerValue(c.Request.Header, "If-Match"), live.ETag(); {
	case headerValue(c.Request.Header, "If-None-Match") == "*":
		// The caller's condition is the only one. The values matter where the provider ignores it.
	case outcome == drift.Missing && wanted != "":
		return c.conditionFailed() // Sent, it could match a resource that was made since the read.
	case outcome == drift.Missing:
		c.conditions.Set("If-None-Match", "*")
	case outcome != drift.Found || etag == "":
	case wanted == "" || wanted == "*":
		c.conditions.Set("If-Match", etag)
	case !live.hasETag(wanted):
		return c.conditionFailed() // Sent, it could match a newer version than the one whose values it carries.
	}
	return nil
}

// callerMustAct reports whether a read failed in a way that clients mend themselves: they get a new token,
// slow down, or register the provider.
func callerMustAct(live *read) bool {
	failure := armFailure(live)
	return live.Status == http.StatusUnauthorized || live.Status == http.StatusTooManyRequests ||
		live.Status == http.StatusConflict && failure != nil && armwire.NeedsRegistration(failure.Code)
}

// hasETag reports whether the read shows one of the etags in an If-Match. Providers spell the header's and the body's
// differently, and a caller may have taken either.
func (r *read) hasETag(ifMatch string) bool {
	bare := func(etag string) string { return strings.Trim(strings.TrimPrefix(strings.TrimSpace(etag), "W/"), `"`) }
	shown := []string{bare(r.ETag()), bare(armwire.Response{Body: r.Body}.ETag())}
	return slices.ContainsFunc(strings.Split(ifMatch, ","), func(etag string) bool { return bare(etag) != "" && slices.Contains(shown, bare(etag)) })
}

// meets reports whether the resource that was read meets the conditions of a request.
func (r *read) meets(header http.Header) bool {
	ifMatch, ifNoneMatch := headerValue(header, "If-Match"), headerValue(header, "If-None-Match")
	return (ifMatch == "" || ifMatch == "*" || r.hasETag(ifMatch)) && (ifNoneMatch == "" || ifNoneMatch != "*" && !r.hasETag(ifNoneMatch))
}

// send sends the PUT, and builds it again whenever the resource has changed since it was read.
// A refusal is returned apart from ARM's own answers, since it is certain that nothing was written.
func (c *carrier) send(ctx context.Context, r *resource) (resp *http.Response, refused bool, err error) {
	for attempt := 1; ; attempt++ {
		resp, refused, err := c.attempt(ctx, r, func() (*http.Response, error) { return c.Send(c.body, c.conditions) })
		if err != nil || resp.StatusCode != http.StatusPreconditionFailed || len(c.conditions) == 0 {
			return resp, refused, err
		}
		failed, _ := buffer(c.Request, resp) // Its status says that nothing was written, even if its message is lost.
		_ = resp.Body.Close()
		if attempt == maxCarriedPuts {
			return c.notCarried(ctx, fmt.Errorf("ARM answered 412 to %d PUTs in a row, although the resource was read again before each", attempt), messageOf(failed)), true, nil
		}
		if c.write.Purpose == gate.Creation {
			c.write.Purpose = gate.Unknown // Someone has made or changed the resource since it was read.
		}
		if refusal := c.readAndBuild(ctx); refusal != nil {
			return refusal, true, nil
		}
	}
}

// notCarried refuses the PUT for now. ARM's message may quote a value, so it goes to the caller and not to the log.
func (c *carrier) notCarried(ctx context.Context, cause error, message string) *http.Response {
	c.Logger.WarnContext(ctx, "Refusing a PUT that could erase preserved values", "id", c.id.String(), "error", cause)
	return c.refuse(http.StatusServiceUnavailable, "PutlessNotCarried", "2", strings.TrimSpace(fmt.Sprintf(
		"putless did not carry out this PUT, because it could erase values that rules preserve. Try again. Cause: %v. %s", cause, message)))
}

func (x *exchange) conditionFailed() *http.Response {
	return x.refuse(http.StatusPreconditionFailed, "PreconditionFailed", "", "putless did not send this PUT, because the resource does not meet its If-Match or If-None-Match condition.")
}

func readFailure(live *read) error {
	if failure := armFailure(live); failure != nil {
		return fmt.Errorf("ARM answered the GET with %d %s", failure.Status, failure.Code)
	}
	return fmt.Errorf("the response to the GET (status %d) did not come from ARM, is about another resource, is incomplete or is too large", live.Status)
}

func messageOf(answer *read) string {
	if failure := armFailure(answer); failure != nil {
		return failure.Message
	}
	return ""
}

func armFailure(answer *read) *armwire.Failure {
	if answer == nil || answer.Foreign() {
		return nil
	}
	return answer.Failure()
}

// headerValue is Header.Get for generated clients, which do not canonicalize names.
func headerValue(header http.Header, name string) string {
	for spelled, values := range header {
		if strings.EqualFold(spelled, name) {
			return strings.TrimSpace(strings.Join(values, ","))
		}
	}
	return ""
}
