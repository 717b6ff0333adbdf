package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/operator"
)

const inClusterNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"

const operatorHelp = `Reconcile the ARMResources of a cluster with Azure.

An object's Azure credential comes from the Secret named in its annotation serviceoperator.azure.com/credential-from, or else
from the Secret aso-credential in its namespace. With neither, it uses the operator's own, from azidentity's default chain,
if --own-credential-namespaces or --scopes-file names its namespace.

These environment variables have the same meaning as in Azure Service Operator:

  AZURE_SUBSCRIPTION_ID            the subscription of objects that have no spec.parent
  AZURE_SYNC_PERIOD                the time between reads of a resource, or never (default 15m)
  AZURE_TARGET_NAMESPACES          the namespaces to watch, separated by commas (default all)
  AZURE_RESOURCE_MANAGER_ENDPOINT  ARM's URL, for another cloud
  AZURE_RESOURCE_MANAGER_AUDIENCE  the audience of ARM's tokens, for another cloud
  AZURE_AUTHORITY_HOST             Entra ID's URL, for another cloud
  AZURE_FEDERATED_TOKEN_FILE       the service account token, for the operator's workload identity
  MAX_CONCURRENT_RECONCILES        the number of workers
  DEFAULT_RECONCILE_POLICY         manage, skip or detach-on-delete (default manage)
  POD_NAMESPACE                    the namespace of the Secret putless-key and the Lease (default the pod's, then the kubeconfig's)`

func newOperatorCommand() *cobra.Command {
	var (
		cfg           = operator.Config{Settings: operator.Settings{MetricsAddress: ":8080", HealthAddress: ":8081", PprofAddress: "0", ReadRate: 20, WriteRate: 8}}
		server        serverFlags
		elect         = electInCluster
		ownCredential bool
	)
	cmd := &cobra.Command{
		Use:   "operator",
		Short: "Reconcile the ARMResources of a cluster with Azure",
		Long:  operatorHelp,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			cfg.NoSnapshots, cfg.NoLearning = !server.snapshots, !server.learn
			if err := cfg.ReadEnvironment(os.Getenv); err != nil {
				return err
			}
			if err := honourCertFile(); err != nil {
				return err
			}
			if err := useCluster(&cfg, server.kubeconfig, inClusterNamespaceFile); err != nil {
				return err
			}
			if ownCredential {
				if cfg.Credential, err = azureCredential(); err != nil {
					return err
				}
			}
			cfg.LeaderElect = elect.isOn(cfg.Kubernetes)
			cfg.Logger = server.startLogging(cmd)
			tuneMemory(cfg.PprofAddress != "0")
			return operator.Run(cmd.Context(), cfg)
		},
	}

	flags := cmd.Flags()
	flags.Var(bindAddress(&cfg.MetricsAddress), "metrics-bind-address", "where to serve /metrics; 0 turns it off")
	flags.BoolVar(&cfg.MetricsSecure, "metrics-secure", false, "serve metrics over TLS, to callers whom Kubernetes RBAC allows to get /metrics")
	flags.Var(bindAddress(&cfg.HealthAddress), "health-probe-bind-address", "where to serve /healthz and /readyz; 0 turns it off")
	flags.Var(bindAddress(&cfg.PprofAddress), "pprof-bind-address", "where to serve Go's profiles, to anyone who can connect; 0 turns it off")
	flags.VarPF(&elect, "leader-elect", "", "reconcile only while holding a lease, so that no two replicas write at once: true, false, or auto, which is true under a pod's service account").NoOptDefVal = "true"
	flags.StringVar(&cfg.ShardSelector, "shard-selector", "", "a label `selector` for the ARMResources to reconcile; each selector has its own lease (default all)")
	flags.StringVar(&cfg.RulesDir, "rules-dir", "", "a `directory` of rules that add to the built-in ones, reloaded on change")
	flags.Var((*onDrift)(&cfg.ReportOnly), "on-drift", "what to do about changes made outside putless: repair or report; the annotation putless.dev/on-drift overrides it")
	flags.BoolVar(&cfg.Paused, "paused", false, "send no write to Azure, whatever the annotation putless.dev/paused says")
	flags.BoolVar(&cfg.Adopt, "adopt", false, "let every object take over a resource that already exists, except where the annotation putless.dev/adopt is false; for rebuilding a cluster")
	addChangeFeedFlags(flags, &cfg.Settings)
	cfg.BulkReads = engine.BulkReadsAuto
	flags.Var(parsed[engine.BulkReads]{&cfg.BulkReads, "mode", engine.ParseBulkReads}, "bulk-reads", "when to read many resources with one list instead of a GET each: auto (if the GETs would use more than a quarter of a quota), always (whenever it saves requests) or never")
	flags.Var(rate(&cfg.ReadRate), "read-rate", "the most reads per second in each subscription (ARM allows 25); 0 turns off pacing for both reads and writes")
	flags.Var(rate(&cfg.WriteRate), "write-rate", "the most writes per second in each subscription (ARM allows 10), and separately the most deletes; 0 turns off pacing for both reads and writes")
	flags.BoolVar(&ownCredential, "own-credential", true, "use the operator's own credential for objects that have none in a Secret, in the namespaces that may")
	addTenantFlags(flags, &cfg)
	server.bind(flags)
	return cmd
}

// useCluster sets the cluster and, unless POD_NAMESPACE did, the operator's namespace.
func useCluster(cfg *operator.Config, kubeconfig, namespaceFile string) (err error) {
	loader := (&subjectFlags{kubeconfig: kubeconfig}).kubeconfigLoader()
	if cfg.Kubernetes, err = clusterConfig(loader); errors.Is(err, errNoCluster) {
		return errors.New("no Kubernetes cluster is configured: pass --kubeconfig, set KUBECONFIG, or run in a pod. To try putless without one, run 'putless demo'")
	} else if err != nil {
		return err
	}
	cfg.Kubernetes.QPS = -1 // the API server's own fairness paces us

	if cfg.Namespace != "" {
		return nil
	}
	if name, err := os.ReadFile(namespaceFile); err == nil {
		cfg.Namespace = strings.TrimSpace(string(name))
		return nil
	}
	cfg.Namespace, _, err = loader.Namespace()
	return err
}
