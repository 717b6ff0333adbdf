package reconciler

import (
	"bytes"
	"cmp"
	"context"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
)

// sameObject compares bytes at once. Semantic alone reflects on each, which takes seconds for a large body.
var sameObject = func() conversion.Equalities {
	same := equality.Semantic.Copy()
	utilruntime.Must(same.AddFunc(bytes.Equal))
	return same
}()

// writeStatus writes only if the status has changed, which at rest it has not.
func (p *pass[T]) writeStatus(ctx context.Context) error {
	if p.result.Phase == engine.Postponed || (p.result.Phase == engine.Paced && p.result.Routine && !putsOffARepair(p.result)) {
		return nil
	}
	before := p.asStored()
	generation, record, now := p.obj.GetGeneration(), p.record(), p.situation()
	if ready := meta.FindStatusCondition(*p.adapter.Conditions(before), conditionReady); ready != nil && ready.ObservedGeneration == generation {
		now.before = ready
	}

	summary, news := now.summarize()
	if now.deleting && summary.failure {
		summary.message = withWayOut(summary)
	}
	lastReason := cmp.Or(now.before, &metav1.Condition{}).Reason
	if p.result.FailedWrite != nil {
		p.announceFailure(ctx, summary, lastReason) // The status may well stay as it is.
	} else if !news && p.cause() != nil {
		log.FromContext(ctx).Info("The sync failed, and will be tried again", "error", p.cause().Error())
	}
	if !news && p.policy == Skip {
		return nil // The last dry run is kept too.
	}
	if news {
		summary.write(p.adapter.Conditions(p.obj), generation)
	}
	drifted := p.writeDrifted(ctx, meta.IsStatusConditionTrue(*p.adapter.Conditions(before), conditionReady))
	p.writeOwned(p.obj, record)
	p.writeReport(p.obj, record)
	if reflect.DeepEqual(before, p.obj) || sameObject.DeepEqual(before, p.obj) { // The first is several times as fast.
		return nil
	}
	if err := p.peers.PatchStatus(ctx, p.obj, before); err != nil {
		return err
	}
	if drifted != nil {
		p.event(ctx, corev1.EventTypeWarning, conditionDrifted, "Sync", drifted.Message)
	}
	if p.result.FailedWrite == nil {
		p.announceFailure(ctx, summary, lastReason)
	}
	return nil
}

// asStored returns a copy of the object as the API server has it.
func (p *pass[T]) asStored() T {
	if p.beforeExport == nil {
		return p.obj.DeepCopyObject().(T)
	}
	p.beforeExport.SetResourceVersion(p.obj.GetResourceVersion())
	p.beforeExport.SetAnnotations(p.obj.GetAnnotations())
	p.beforeExport.SetFinalizers(p.obj.GetFinalizers())
	return p.beforeExport.(T)
}

func (p *pass[T]) writeReport(obj T, record drift.Record) {
	if reporter, ok := p.adapter.(Reporter[T]); ok {
		reporter.Report(obj, p.report(record))
	}
}

func (p *pass[T]) report(record drift.Record) Report {
	report := Report{Generation: p.obj.GetGeneration(), NotApplied: record.NotApplied(), NotShown: record.NotShown(), Paused: p.may.Paused}
	if record.LastPut != nil {
		report.LeftOut = new([]string)
	} else if p.result.Live != nil {
		report.LeftOut, report.NotCarried = &p.result.LeftOut, p.result.NotCarried
	}
	if p.result.Phase == engine.Settled {
		report.Undeclared, report.Unwatched = string(drift.Reset), record.UnwatchedValues()
		if p.result.Keeps {
			report.Undeclared = string(drift.Keep)
		}
	}
	report.Located, report.Written = !p.address.ID.IsZero(), record.Bound()
	if report.Located {
		report.ID = p.address.ID.String()
	} else if report.Written && (record.Owned.MayWrite() || !record.Restored) { // A restored object may turn out to name another resource.
		report.ID = record.ID
	}
	if !p.opts.NoLearning {
		report.Learned = record.Learned()
	}
	// Kubernetes keeps whole seconds. Anything finer would look like a change on every sync.
	if put := record.LastPut; put != nil {
		report.LastPut = &Put{Time: put.Time.Truncate(time.Second), Reason: string(put.Reason), Paths: put.Shown()}
	}
	if last := record.LastDrift; last != nil {
		report.LastDrift = &Drift{Time: last.Time.Truncate(time.Second), Paths: last.Shown(), By: last.By, Deleted: last.Deleted}
		if paths := last.Futile(p.now()); len(paths) > 0 {
			report.Futile = &Futile{Paths: last.Names.Of(paths), Rule: last.Rule}
		}
	}
	if kept := record.LastKept; kept != nil && (record.LastDrift == nil || kept.Time.After(record.LastDrift.Time) && !record.Unrepaired()) {
		report.LastDrift = &Drift{Time: kept.Time.Truncate(time.Second), Paths: kept.Shown(), By: kept.By, Kept: true}
	}
	report.LastDrift = cmp.Or(p.watchedDrift(), report.LastDrift)
	for _, known := range record.Known {
		report.KnownDifferences = append(report.KnownDifferences, known.Shown())
	}
	if decision := p.result.Forecast; p.policy == Skip && decision.Action != "" && p.result.Phase != engine.ReadFailed {
		report.DryRun = &DryRun{WouldPut: decision.Action == drift.Put, Reason: string(decision.Reason), Paths: decision.Shown()[:min(len(decision.Paths), maxPaths)]}
	}
	return report
}
