package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/proxy"
)

const proxyHelp = `Forward a client's requests to Azure Resource Manager (ARM), and skip the PUTs that would change nothing.

Give an unmodified client the proxy's address as its ARM endpoint: for Azure Service Operator, set AZURE_RESOURCE_MANAGER_ENDPOINT.
The proxy has no Azure credential. It reads a resource with the headers of the caller's PUT, and sends those only to --upstream.

  POD_NAMESPACE  the namespace of the Baselines and the Secret putless-key (default the pod's, then the kubeconfig's)
  SSL_CERT_FILE  the roots that the upstream's certificate is checked against (default the system's)
  GOMEMLIMIT     the soft limit on memory (default 125MiB): raise it for a fleet much over 10,000 resources`

// proxyGCPercent suits a heap that is mostly records, which stay. Go's default would double it.
const proxyGCPercent = 50

// proxyMemoryLimit makes the collector keep up while large bodies are parsed. The binary's own pages come on top.
const proxyMemoryLimit = 125 << 20

func newProxyCommand() *cobra.Command {
	var (
		// The ports keep clear of Azure Service Operator's, since the two share a pod.
		cfg    = proxy.Config{MetricsAddress: ":8090", HealthAddress: ":8091"}
		server serverFlags
		store  string
	)
	cmd := &cobra.Command{
		Use:     "proxy",
		Short:   "Run beside an unmodified operator, and skip its PUTs that would change nothing",
		Long:    proxyHelp,
		Example: "  putless proxy --tls-cert tls.crt --tls-key tls.key --store=memory --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if store != "kubernetes" && store != "memory" {
				return fmt.Errorf("--store is %.40q, and must be kubernetes or memory", store)
			}
			cfg.MemoryStore, cfg.NoSnapshots, cfg.NoLearning = store == "memory", !server.snapshots, !server.learn
			if err := errors.Join(cfg.Check(), honourCertFile()); err != nil {
				return err
			}
			if err := useProxyCluster(&cfg, server.kubeconfig); err != nil {
				return err
			}
			cfg.Logger = server.startLogging(cmd)
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(proxyGCPercent)
			}
			if os.Getenv("GOMEMLIMIT") == "" {
				debug.SetMemoryLimit(proxyMemoryLimit)
			}
			return proxy.Run(cmd.Context(), cfg)
		},
	}

	flags := cmd.Flags()
	flags.StringVar(&cfg.Listen, "listen", "127.0.0.1:8444", "the `address` to serve HTTPS on")
	flags.StringVar(&cfg.Upstream, "upstream", proxy.DefaultUpstream, "ARM's `URL`, to which every request goes")
	flags.StringVar(&cfg.CertFile, "tls-cert", "", "the PEM `file` with the certificate to serve, reloaded on change (required)")
	flags.StringVar(&cfg.KeyFile, "tls-key", "", "the PEM `file` with its private key (required)")
	flags.StringVar(&store, "store", "kubernetes", "the `place` to record what was written: kubernetes (in Baseline objects) or memory (for a single replica; needs no cluster)")
	flags.BoolVar(&cfg.DryRun, "dry-run", false, "forward every PUT, and count those that could have been saved")
	flags.BoolVar(&cfg.Carry, "carry", false, "add to a forwarded PUT the live values that rules preserve, such as tags and child resources that others added; has no effect with --dry-run")
	flags.BoolVar(&cfg.FailOpen, "fail-open", false, "keep running while the CRD, the role, the key, the API server or the rules cannot be used, and forward the writes that no setting may hold back")
	flags.StringVar(&cfg.RulesDir, "rules-dir", "", "a `directory` of rules that add to the built-in ones, reloaded on change")
	flags.Var((*onDrift)(&cfg.ReportOnly), "on-drift", "what to do about changes made outside the client: repair or report; the annotation putless.dev/on-drift on a Baseline overrides it")
	flags.BoolVar(&cfg.Paused, "paused", false, "send no write to Azure: answer it with 409, unless it is a PUT that can be skipped")
	flags.DurationVar(&cfg.MaxAge, "max-age", 0, "forward an unchanged PUT once the resource's baseline is this old, to repair fields that a GET does not return (default never)")
	flags.DurationVar(&cfg.CollectAfter, "collect-after", 30*24*time.Hour, "delete the Baseline of a resource that has had no request for this long; 0 is never")
	flags.Var(bindAddress(&cfg.MetricsAddress), "metrics-bind-address", "where to serve /metrics; 0 turns it off")
	flags.BoolVar(&cfg.MetricsSecure, "metrics-secure", false, "serve metrics over TLS, to callers whom Kubernetes RBAC allows to get /metrics")
	flags.Var(bindAddress(&cfg.HealthAddress), "health-probe-bind-address", "where to serve /healthz and /readyz; 0 turns it off")
	server.bind(flags)
	return cmd
}

// useProxyCluster finds the cluster as the operator does, if the proxy needs one.
func useProxyCluster(cfg *proxy.Config, kubeconfig string) error {
	if cfg.MemoryStore && !cfg.MetricsSecure {
		return nil
	}
	cluster := operator.Config{Settings: operator.Settings{Namespace: os.Getenv("POD_NAMESPACE")}}
	if err := useCluster(&cluster, kubeconfig, inClusterNamespaceFile); err != nil {
		return fmt.Errorf("%w\nThe proxy needs no cluster with --store=memory and without --metrics-secure", err)
	}
	cfg.Kubernetes, cfg.Namespace = cluster.Kubernetes, cluster.Namespace
	return nil
}
