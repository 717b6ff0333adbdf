package operator

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/putless/putless/pkg/reconciler"
)

func TestReadEnvironment(t *testing.T) {
	env := map[string]string{
		"AZURE_SUBSCRIPTION_ID": "s", "AZURE_SYNC_PERIOD": "never", "AZURE_TARGET_NAMESPACES": "a, b",
		"MAX_CONCURRENT_RECONCILES": "4", "DEFAULT_RECONCILE_POLICY": "skip", "POD_NAMESPACE": "ops",
		"AZURE_RESOURCE_MANAGER_ENDPOINT": "https://arm.example", "AZURE_RESOURCE_MANAGER_AUDIENCE": "https://audience.example",
	}
	var cfg Config
	must(t, cfg.ReadEnvironment(func(name string) string { return env[name] }))
	want := Settings{
		Namespace: "ops", SubscriptionID: "s", TargetNamespaces: []string{"a", "b"},
		Options: reconciler.Options{SyncPeriod: reconciler.Never, DefaultPolicy: reconciler.Skip, MaxConcurrentReconciles: 4},
	}
	if diff := cmp.Diff(want, cfg.Settings); diff != "" {
		t.Error(diff)
	}
	if cfg.ARM.Endpoint != "https://arm.example" || cfg.ARM.Audience != "https://audience.example" {
		t.Errorf("ARM options = %+v", cfg.ARM)
	}
}

func TestTheAuthModeNeverSharesTheToken(t *testing.T) {
	read := func(cfg *Config, mode string) error {
		return cfg.ReadEnvironment(func(name string) string { return map[string]string{"AZURE_WORKLOAD_IDENTITY_AUTH_MODE": mode}[name] })
	}
	var cfg Config
	for _, mode := range []string{"strict", "relaxed"} {
		if must(t, read(&cfg, mode)); cfg.Entra.SharedToken {
			t.Errorf("%s shares the token", mode)
		}
	}
	cfg.Entra.SharedToken = true
	wantError(t, read(&cfg, "strict"), "--tenant-workload-identity")
}

func TestEveryBadVariableIsNamed(t *testing.T) {
	env := map[string]string{
		"AZURE_SUBSCRIPTION_ID": "s/resourceGroups/rg", "AZURE_SYNC_PERIOD": "0s", "AZURE_TARGET_NAMESPACES": "a b",
		"MAX_CONCURRENT_RECONCILES": "0", "DEFAULT_RECONCILE_POLICY": "watch", "POD_NAMESPACE": "Ops",
		"AZURE_RESOURCE_MANAGER_ENDPOINT": "http://arm.example", "AZURE_AUTHORITY_HOST": "login.example", "AZURE_WORKLOAD_IDENTITY_AUTH_MODE": "lax",
	}
	err := new(Config).ReadEnvironment(func(name string) string { return env[name] })
	for name := range env {
		wantError(t, err, name+": ")
	}
}
