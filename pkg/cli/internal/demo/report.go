package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/operator/armresource"
)

func (d *demo) setOnDrift(ctx context.Context, r *resource, mode string) error {
	patch := jsonText(map[string]map[string]map[string]string{"metadata": {"annotations": {annotation.OnDrift: mode}}})
	if err := d.cluster.Patch(ctx, r.object.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(patch))); err != nil {
		return err
	}
	d.screen.linef("%s gets the annotation %s: %s", r.label, annotation.OnDrift, mode)
	return nil
}

// reportDrift makes the edit while drift is only reported, and shows the plan of its repair.
func (d *demo) reportDrift(ctx context.Context, e edit) error {
	if err := d.setOnDrift(ctx, e.resource, "report"); err != nil {
		return err
	}
	// A sync that began before the annotation would repair the edit.
	if err := d.settle(ctx, func(*resource) {}); err != nil {
		return err
	}
	before := d.tally()
	if err := d.makeEdit(e); err != nil {
		return err
	}
	if err := d.await(ctx, func() (string, bool, error) { return "waiting for the next sync", e.is("Drifted"), nil }); err != nil {
		return err
	}
	d.screen.passf("the condition Drifted says: %s", printable(meta.FindStatusCondition(e.object.Status.Conditions, "Drifted").Message))
	if err := d.showPlan(ctx, e.resource); err != nil {
		return err
	}
	if t := d.since(before, 0); t.puts > 0 {
		return fmt.Errorf("%s although drift was only to be reported\n  %s", plural(t.puts, "PUT"), strings.Join(t.written, "\n  "))
	}
	return nil
}

// showPlan runs putless plan on the resource's manifest, with drift to be repaired.
func (d *demo) showPlan(ctx context.Context, r *resource) error {
	manifest := r.DeepCopy()
	manifest.SetManagedFields(nil)
	manifest.SetResourceVersion("")
	manifest.SetAnnotations(armresource.Merged(manifest.GetAnnotations(), map[string]string{annotation.OnDrift: "repair"}))
	text, err := manifest.MarshalJSON()
	if err != nil {
		return err
	}

	cmd := exec.CommandContext(ctx, d.operator.program, "plan", "-f", "-")
	cmd.Env, cmd.Stdin = d.operator.env, bytes.NewReader(text)
	out, err := cmd.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		return fmt.Errorf("putless plan should have found a change, and said:\n%s", out)
	}
	d.screen.linef("putless plan shows what %s: repair would do:", annotation.OnDrift)
	for line := range strings.Lines(string(out)) {
		d.screen.linef("  %s", d.screen.paint(dim, strings.TrimRight(line, "\n")))
	}
	return nil
}

// exports returns the shell's lines that point putless at the demo's cluster and emulator.
func (o *operator) exports() string {
	return textutil.Exports("   ", slices.DeleteFunc(slices.Clone(o.env), func(variable string) bool {
		return strings.HasPrefix(variable, "PATH=") || strings.HasPrefix(variable, "HOME=")
	}))
}
