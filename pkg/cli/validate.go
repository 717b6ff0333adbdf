package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/preview/finding"
	"github.com/putless/putless/pkg/rules/knowntypes"
	"github.com/putless/putless/pkg/validate"
	"github.com/putless/putless/pkg/validate/schemas"
)

const validateHelp = `Find the mistakes in manifests, with no cluster and no credential. Each ARMResource is checked against the CRD, its
expressions are compiled, its references are looked for in the files, and its body is checked against Azure's schema.

The schemas are Bicep's, and each is downloaded once. To waive a finding, list its path in the object's annotation putless.dev/waive.

The exit code is 1 if there is an error, or with --strict a warning. It is 2 if the manifests cannot be opened, and otherwise 0.`

const filesUsage = "a `path` with manifests: a file, a directory at any depth, or - for standard input; may be repeated"

var errNoFiles = errors.New("give the manifests with -f FILE, -f DIR or -f -")

// schemaFlags say where Azure's schemas are.
type schemaFlags struct{ location, cacheDir string }

func (f *schemaFlags) bind(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.location, "schemas", "", usage)
	cmd.Flags().StringVar(&f.cacheDir, "cache-dir", "", "the `directory` of the schemas that have been downloaded (default putless/schemas in the user's cache)")
}

const schemasUsage = "the directory or URL of a copy of Azure/bicep-types-az, as a `location` (default a fixed commit of it on GitHub)"

// open returns a function too, which takes the progress off the screen.
func (f *schemaFlags) open(cmd *cobra.Command, download bool) (source *schemas.Source, done func(), err error) {
	location := f.location
	if location == "" || location == "default" {
		location = schemas.DefaultURL
	}
	if source, err = schemas.Open(location, schemas.Options{CacheDir: f.cacheDir, Download: download}); err != nil {
		return nil, nil, fmt.Errorf("--schemas: %w", err)
	}
	source.Progress, done = progressOn(cmd, "Read %d of %d schemas")
	return source, done, nil
}

func newValidateCommand() *cobra.Command {
	var (
		files     []string
		namespace string
		strict    bool
		from      schemaFlags
		rulesDir  rulesDirFlag
		output    = outputFlag{further: "github"}
	)
	cmd := &cobra.Command{
		Use:   "validate -f {FILE | DIR | -}",
		Short: "Find the mistakes in manifests, with no cluster and no credential",
		Long:  validateHelp,
		Example: `  putless validate -f stack/
  kustomize build . | putless validate -f - --strict`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(files) == 0 {
				return errNoFiles
			}
			catalog, err := rulesDir.catalog()
			if err != nil {
				return err
			}
			manifests, err := manifestfile.ReadPaths(files, cmd.InOrStdin())
			broken, onlyBroken := errors.AsType[manifestfile.Errors](err)
			if err != nil && !onlyBroken {
				return err
			}
			source, done, err := from.open(cmd, true)
			if err != nil {
				return err
			}
			report, err := validate.Read(manifests, namespace).Check(cmd.Context(), source, catalog, broken)
			if done(); err != nil {
				return err
			}
			if len(manifests)+len(broken) == 0 { // Whatever was to write them may have failed.
				report.Findings = append(report.Findings, finding.Finding{File: strings.Join(files, " "), Line: 1, Severity: finding.Warning, Message: "there is no manifest to check"})
			}
			text := report.Text()
			if output.format == "github" {
				text = report.GitHub()
			}
			if err = output.print(cmd, report, text); err == nil && (report.Count(finding.Error) > 0 || strict && len(report.Findings) > 0) {
				return &exitError{code: exitFinding}
			}
			return err
		},
	}
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil, filesUsage)
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "default", "the `namespace` of objects that name none")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 on a warning too")
	from.bind(cmd, schemasUsage)
	rulesDir.bind(cmd)
	output.bind(cmd)
	return withDiffExitCodes(cmd)
}

func newSchemaCommand() *cobra.Command {
	var (
		files []string
		from  schemaFlags
	)
	cmd := &cobra.Command{
		Use:   "schema [-f {FILE | DIR | -}] [TYPE[@VERSION]...]",
		Short: "Print a JSON Schema with which an editor completes and checks manifests",
		Long: `Print a JSON Schema for ARMResources, in which spec.body has Azure's schema for each type and api-version that the manifests
use, or that you name. An editor with yaml-language-server then completes and checks the body as you type.`,
		Example: "  putless schema -f stack/ Microsoft.KeyVault/vaults > putless.schema.json",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			types, err := typesFor(cmd, files, args)
			if err != nil {
				return err
			}
			source, done, err := from.open(cmd, true)
			if err != nil {
				return err
			}
			schema, unknown, err := validate.EditorSchema(cmd.Context(), source, types)
			if done(); err != nil {
				return err
			}
			for _, t := range unknown {
				fmt.Fprintf(cmd.ErrOrStderr(), "There is no schema for %s, so an editor will not check its body.\n", t)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), textutil.JSON(schema))
			return err
		},
	}
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil, filesUsage)
	from.bind(cmd, schemasUsage)
	return withDiffExitCodes(cmd)
}

// typesFor takes a type from a manifest that has mistakes too, since the editor is to help with those.
func typesFor(cmd *cobra.Command, files, named []string) (types []schemas.Type, err error) {
	if len(files)+len(named) == 0 {
		return nil, errors.New("give manifests with -f, or a type such as Microsoft.KeyVault/vaults@2024-11-01")
	}
	for _, arg := range named {
		name, version, given := strings.Cut(arg, "@")
		if !given {
			version = knowntypes.APIVersion(name)
		}
		if err := checkType(name); err != nil {
			return nil, err
		} else if version == "" {
			return nil, fmt.Errorf("no api-version of %s is known: give it as TYPE@VERSION", name)
		} else if err := arm.CheckAPIVersion(version); err != nil {
			return nil, err
		}
		types = append(types, schemas.Type{Name: name, APIVersion: version})
	}
	manifests, err := manifestfile.ReadPaths(files, cmd.InOrStdin())
	for _, m := range manifests {
		spec, _ := m.Object["spec"].(map[string]any)
		name, _ := spec["type"].(string)
		version, _ := spec["apiVersion"].(string)
		if m.GetKind() == "ARMResource" && checkType(name) == nil && arm.CheckAPIVersion(version) == nil {
			types = append(types, schemas.Type{Name: name, APIVersion: version})
		}
	}
	slices.SortFunc(types, func(a, b schemas.Type) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(types), err
}
