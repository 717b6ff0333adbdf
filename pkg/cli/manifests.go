package cli

import (
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/putless/putless/config"
)

// What the files in config/install are rendered with. Both stand there in double quotes.
const (
	defaultNamespace = "putless-system"
	defaultImage     = "putless"
)

// firstArgument is the line of the Deployment that flags can follow.
const firstArgument = "        - operator\n"

var imageReference = regexp.MustCompile(`^[[:alnum:]][\w.:/@-]*$`)

func newManifestsCommand() *cobra.Command {
	var (
		crdsOnly         bool
		namespace, image string
		served           ownNamespaces
	)
	cmd := &cobra.Command{
		Use:     "manifests",
		Short:   "Print the manifests that install the operator and its CRDs",
		Example: "  putless manifests --image example.com/putless:v1 | kubectl apply --server-side -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(validation.IsDNS1123Label(namespace)) > 0 {
				return fmt.Errorf("--namespace is %.80q, and must have up to 63 lower-case letters, digits and hyphens", namespace)
			}
			if !imageReference.MatchString(image) {
				return fmt.Errorf("--image is %.80q, and must be the name of an image, such as example.com/putless:v1", image)
			}
			patterns := []string{"crd/*.yaml", "admission/*.yaml"}
			if !crdsOnly {
				patterns = append(patterns, "install/namespace.yaml", "install/operator.yaml")
			}
			args := firstArgument
			if served != nil {
				args += "        - " + strconv.Quote("--"+ownNamespacesFlag+"="+served.String()) + "\n"
			}
			return printManifests(cmd.OutOrStdout(), patterns, strings.NewReplacer(
				strconv.Quote(defaultNamespace), strconv.Quote(namespace),
				"image: "+strconv.Quote(defaultImage), "image: "+strconv.Quote(image),
				firstArgument, args,
			))
		},
	}
	cmd.Flags().BoolVar(&crdsOnly, "crds", false, "print only the CRDs, and the admission policy that enforces putless.dev/protect")
	cmd.Flags().StringVar(&namespace, "namespace", defaultNamespace, "the `name` of the operator's own namespace")
	cmd.Flags().StringVar(&image, "image", defaultImage, "the `name` of the operator's image")
	cmd.Flags().Var(&served, ownNamespacesFlag, "the namespaces that may use the operator's own credential, separated by commas, or * for all (default the namespace default)")
	return cmd
}

func printManifests(out io.Writer, patterns []string, settings *strings.Replacer) error {
	for _, pattern := range patterns {
		files, err := fs.Glob(config.FS, pattern)
		if err != nil {
			return err
		}
		for _, file := range files {
			text, err := config.FS.ReadFile(file)
			if err != nil {
				return err
			}
			// Whatever precedes the first object is about the file, not about the output.
			_, objects, _ := strings.Cut(string(text), "apiVersion:")
			if _, err := settings.WriteString(out, "---\napiVersion:"+objects); err != nil {
				return err
			}
		}
	}
	return nil
}
