// Package adapter ties the ARMResource kind to pkg/reconciler, through that package's public API.
//
// It is not part of the library that the manual describes, and may change in any release.
package adapter

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/rules"
)

// The reasons that the adapter gives to conditions.
const (
	reasonInvalidSpec          = "InvalidSpec"
	reasonInvalidBody          = "InvalidBody"
	reasonInvalidValue         = "InvalidValue"
	reasonInvalidExpression    = "InvalidExpression"
	reasonIDChanged            = "IDChanged"
	reasonSecretRefused        = "SecretRefused"
	reasonNoSubscription       = "NoSubscription"
	reasonDependencyCycle      = "DependencyCycle"
	reasonParentConflict       = "ParentConflict"
	reasonWaitingForParent     = "WaitingForParent"
	reasonWaitingForValue      = "WaitingForValue"
	reasonWaitingForDependency = "WaitingForDependency"
	reasonWaitingForDependent  = "WaitingForDependent"
	reasonWaitingForExport     = "WaitingForExport"

	reasonNoCredential      = "NoCredential"
	reasonInvalidCredential = "InvalidCredential"
	reasonCredentialFailed  = "CredentialFailed"
	reasonScopeRefused      = "ScopeRefused"

	reasonHandover = "Handover"
)

type adapter struct {
	cache client.Reader // ARMResources, and the metadata of Secrets and ConfigMaps
	api   client.Client // uncached

	// unindexed says that the cache is a stand-in, which cannot be searched.
	unindexed bool

	namespace string           // the operator's own
	reserved  []string         // beside alwaysReserved
	catalog   *rules.Catalog   // nil for the built-in rules
	key       *fingerprint.Key // of the records
	blind     bool             // the key is a stand-in, which opens no record

	own          *arm.Client // nil if the operator has no credential
	subscription arm.ID      // zero if it has none
	grants       tenant.Grants
	tenants      *credentials // nil to use own for every object

	others *others // nil unless the operator is one shard of several

	// standIn is what a plan supplies for a value that it cannot know. An expression that reads it gives it.
	standIn string

	// wake asks for a sync. It does nothing until the controller has started, and is nil in a preview.
	wake func(types.NamespacedName)

	memories memories
}

var (
	_ reconciler.Adapter[*v1alpha1.ARMResource]    = (*adapter)(nil)
	_ reconciler.Preparer[*v1alpha1.ARMResource]   = (*adapter)(nil)
	_ reconciler.Connector[*v1alpha1.ARMResource]  = (*adapter)(nil)
	_ reconciler.Reporter[*v1alpha1.ARMResource]   = (*adapter)(nil)
	_ reconciler.Exporter[*v1alpha1.ARMResource]   = (*adapter)(nil)
	_ reconciler.Identifier[*v1alpha1.ARMResource] = (*adapter)(nil)
	_ reconciler.RuleSource[*v1alpha1.ARMResource] = (*adapter)(nil)
	_ reconciler.Matcher[*v1alpha1.ARMResource]    = (*adapter)(nil)
	_ reconciler.Bequeather[*v1alpha1.ARMResource] = (*adapter)(nil)
	_ reconciler.Forgetter                         = (*adapter)(nil)
)

func (*adapter) Conditions(obj *v1alpha1.ARMResource) *[]metav1.Condition {
	return &obj.Status.Conditions
}

func (*adapter) Report(obj *v1alpha1.ARMResource, report reconciler.Report) {
	status := &obj.Status
	reportAddress(status, report)
	status.ObservedGeneration = report.Generation
	status.KnownDifferences, status.NotApplied, status.Learned = report.KnownDifferences, report.NotApplied, report.Learned
	// Times are local, as in a decoded object, so that an unchanged status is found equal at the first attempt.
	if put := report.LastPut; put != nil {
		status.LastPut = v1alpha1.NewPut(put.Time.Local(), put.Reason, put.Paths)
	}
	if drift := report.LastDrift; drift != nil {
		status.LastDrift = &v1alpha1.Drift{Time: metav1.NewTime(drift.Time.Local()), Paths: drift.Paths, By: drift.By, Deleted: drift.Deleted, Kept: drift.Kept}
	}
	if report.LeftOut != nil {
		status.LeftOut, status.NotCarried = *report.LeftOut, report.NotCarried
	}
	if status.NotShown = report.NotShown; report.Undeclared != "" {
		status.Undeclared, status.Unwatched = report.Undeclared, report.Unwatched
	}
	if obj.Spec.MaxAge != "" {
		status.Unwatched = nil
	}
	status.RecentDrifts, status.Paused = status.LastDrift.Before(status.RecentDrifts), report.Paused
	status.Futile, status.DryRun = (*v1alpha1.Futile)(report.Futile), (*v1alpha1.DryRun)(report.DryRun)
}
