package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/plan"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/proxy"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// maxBodyFileBytes leaves room for ARM's largest body, indented and in UTF-16.
const maxBodyFileBytes = 64 << 20

// subjectFlags say what to compare: an object in the cluster, or two files.
type subjectFlags struct {
	rulesDir rulesDirFlag

	kubeconfig, context, namespace, operatorNamespace string
	desired, resourceType, apiVersion                 string
}

var (
	clusterFlags = []string{"kubeconfig", "context", "namespace", "operator-namespace"}
	fileFlags    = []string{"desired", "type", "api-version"}
)

func (s *subjectFlags) bindKubeconfig(cmd *cobra.Command, namespaceUsage string) {
	flags := cmd.Flags()
	flags.StringVar(&s.kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default KUBECONFIG, then ~/.kube/config)")
	flags.StringVar(&s.context, "context", "", "the kubeconfig context `name` (default the current one)")
	flags.StringVarP(&s.namespace, "namespace", "n", "", namespaceUsage)
}

func (s *subjectFlags) bindCluster(cmd *cobra.Command, namespaceUsage string) {
	s.rulesDir.bind(cmd)
	s.bindKubeconfig(cmd, namespaceUsage)
	cmd.Flags().StringVar(&s.operatorNamespace, "operator-namespace", "", "the `namespace` of the Secret putless-key (default POD_NAMESPACE, then "+defaultNamespace+")")
}

func (s *subjectFlags) bind(cmd *cobra.Command) {
	s.bindCluster(cmd, "the object's `namespace` (default the context's)")
	flags := cmd.Flags()
	flags.StringVar(&s.desired, "desired", "", "a JSON `file` with the body that was PUT before BASELINE was read (default {})")
	flags.StringVar(&s.resourceType, "type", "", "the resource `type` (default taken from the id or type in the files)")
	flags.StringVar(&s.apiVersion, "api-version", "", "the api-`version` of the files, so that rules limited to that version apply")
}

// compare takes one argument for an object, and two for files.
func (s *subjectFlags) compare(cmd *cobra.Command, args []string) (*diffreport.Comparison, error) {
	catalog, err := s.rulesDir.catalog()
	if err != nil {
		return nil, err
	}
	if len(args) == 1 {
		if err := refuseFlags(cmd, fileFlags, "two JSON files"); err != nil {
			return nil, err
		}
		return s.compareObject(cmd, catalog, args[0])
	}
	if err := refuseFlags(cmd, clusterFlags, "an object in the cluster"); err != nil {
		return nil, err
	}
	return s.compareFiles(cmd, catalog, args[0], args[1])
}

func refuseFlags(cmd *cobra.Command, names []string, meantFor string) error {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s applies only to %s", names[i], meantFor)
	}
	return nil
}

func (s *subjectFlags) compareFiles(cmd *cobra.Command, catalog *rules.Catalog, baseline, observed string) (_ *diffreport.Comparison, err error) {
	if err := checkAPIVersion(s.apiVersion); err != nil {
		return nil, err
	}
	c := replay.Case{Name: observed, APIVersion: s.apiVersion, Bodies: replay.Bodies{Desired: []byte("{}")}}
	if c.Baseline, err = readBody(cmd, baseline); err != nil {
		return nil, err
	}
	if c.Observed, err = readBody(cmd, observed); err != nil {
		return nil, err
	}
	if s.desired != "" {
		if c.Desired, err = readBody(cmd, s.desired); err != nil {
			return nil, err
		}
	}
	if c.Type = cmp.Or(s.resourceType, replay.TypeOf("", c.Baseline, c.Observed)); c.Type != "" {
		if err := checkType(c.Type); err != nil {
			return nil, err
		}
	}
	comparison, err := diffreport.FromCase(catalog.For(c.Type, c.APIVersion), c)
	if err == nil && c.Type == "" {
		comparison.Notes = append(comparison.Notes, "The files have no id or type, so only the rules for all types apply. Pass --type.")
	}
	return comparison, err
}

func checkType(resourceType string) error {
	if !rulefile.IsType(resourceType) || rulefile.IsGlob(resourceType) {
		return fmt.Errorf("the type %.200q must look like Microsoft.Network/virtualNetworks", resourceType)
	}
	return nil
}

func checkAPIVersion(flag string) error {
	if flag == "" {
		return nil
	}
	return arm.CheckAPIVersion(flag)
}

func readInput(cmd *cobra.Command, file string) (data []byte, name string, err error) {
	input, name, err := openInput(cmd, file)
	if err != nil {
		return nil, name, err
	}
	defer input.Close()
	if data, err = io.ReadAll(io.LimitReader(input, maxBodyFileBytes+1)); len(data) > maxBodyFileBytes {
		return nil, name, fmt.Errorf("%s is larger than %d MiB", name, maxBodyFileBytes>>20)
	}
	return data, name, err
}

func readBody(cmd *cobra.Command, file string) ([]byte, error) {
	data, name, err := readInput(cmd, file)
	if err != nil {
		return nil, err
	}
	body, err := jsonutil.Object(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return body, nil
}

// namesFile reports whether a lone argument is meant as a file. An ARMResource's name has no slash.
func namesFile(arg string) bool {
	if _, isBaseline := proxy.NamedBaseline(arg); isBaseline {
		return false
	}
	return arg == "-" || strings.ContainsAny(arg, `/\`) ||
		slices.Contains([]string{".json", ".jsonl", ".ndjson", ".gz"}, strings.ToLower(filepath.Ext(arg)))
}

func (s *subjectFlags) compareObject(cmd *cobra.Command, catalog *rules.Catalog, name string) (*diffreport.Comparison, error) {
	cfg, object, err := s.locate(cmd, name)
	if err != nil {
		return nil, err
	}
	if _, isBaseline := proxy.NamedBaseline(name); isBaseline {
		azure, err := arm.NewClient(cfg.Credential, cfg.ARM)
		if err != nil {
			return nil, fmt.Errorf("AZURE_RESOURCE_MANAGER_ENDPOINT: %w", err)
		}
		return proxy.Inspect(cmd.Context(), cfg.Kubernetes, azure, catalog, object)
	}
	return plan.Diff(cmd.Context(), cfg, catalog, object)
}

// locate returns the object that an argument names, and the settings by which it and Azure are read.
func (s *subjectFlags) locate(cmd *cobra.Command, name string) (_ *operator.Config, object client.ObjectKey, err error) {
	if namesFile(name) && !slices.ContainsFunc(clusterFlags, cmd.Flags().Changed) {
		return nil, object, fmt.Errorf("%q looks like a file: give two, BASELINE and OBSERVED, or an object as NAME -n NAMESPACE", name)
	}
	var cfg operator.Config
	if err := cfg.ReadEnvironment(os.Getenv); err != nil {
		return nil, object, err
	}
	object = client.ObjectKey{Namespace: s.namespace, Name: name}
	if baseline, isBaseline := proxy.NamedBaseline(name); isBaseline {
		object = client.ObjectKey{Namespace: cmp.Or(s.namespace, s.operatorNamespace, cfg.Namespace), Name: baseline}
	}
	if object.Namespace, err = s.connect(&cfg, object.Namespace); errors.Is(err, errNoCluster) {
		err = fmt.Errorf("%w, or give two JSON files", err)
	}
	return &cfg, object, err
}

// connect gives cfg the operator's namespace, the cluster and the Azure credential. It returns namespace, or the context's for "".
func (s *subjectFlags) connect(cfg *operator.Config, namespace string) (_ string, err error) {
	cfg.Namespace = cmp.Or(s.operatorNamespace, cfg.Namespace, defaultNamespace)
	loader := s.kubeconfigLoader()
	if cfg.Kubernetes, err = clusterConfig(loader); err != nil {
		return "", err
	}
	if namespace == "" {
		if namespace, _, err = loader.Namespace(); err != nil {
			return "", err
		}
	}
	cfg.Credential, err = azureCredential()
	return namespace, err
}

func (s *subjectFlags) kubeconfigLoader() clientcmd.ClientConfig {
	search := clientcmd.NewDefaultClientConfigLoadingRules()
	search.ExplicitPath = s.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(search, &clientcmd.ConfigOverrides{CurrentContext: s.context})
}

func (s *subjectFlags) apiClient() (client.Reader, error) {
	config, err := clusterConfig(s.kubeconfigLoader())
	if err != nil {
		return nil, err
	}
	return apiclient.New(config, apiclient.Timeout)
}

func azureCredential() (*azidentity.DefaultAzureCredential, error) {
	// An authority that the user names is not checked with the public cloud's, which may be out of reach.
	credential, err := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{
		DisableInstanceDiscovery: os.Getenv("AZURE_AUTHORITY_HOST") != "",
	})
	if err != nil {
		return nil, fmt.Errorf("cannot set up the Azure credential: %w", err)
	}
	return credential, nil
}
