package cli

import (
	"flag"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
)

// serverFlags are those that the operator and the proxy share.
type serverFlags struct {
	kubeconfig       string
	snapshots, learn bool
	logging          zap.Options
}

func (s *serverFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default KUBECONFIG, then ~/.kube/config, then the pod's service account)")
	flags.BoolVar(&s.snapshots, "snapshots", true, "keep an encrypted copy of each resource as last recorded, to show which fields drifted and to avoid a PUT when the rules change")
	flags.BoolVar(&s.learn, "learn", true, "stop sending PUTs for changes to a field that the body does not declare, once two repairs have failed to restore it")
	logFlags := flag.NewFlagSet("", flag.ContinueOnError)
	s.logging.BindFlags(logFlags)
	flags.AddGoFlagSet(logFlags)
}

func (s *serverFlags) startLogging(cmd *cobra.Command) logr.Logger {
	logger := zap.New(zap.UseFlagOptions(&s.logging), zap.WriteTo(cmd.ErrOrStderr()))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	return logger
}
