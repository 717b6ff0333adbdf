package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/cli/internal/importer"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/operator"
)

const importHelp = `Print ARMResource manifests for existing Azure resources and their children. When you apply them, the operator adopts
the resources without sending a PUT. An ID names a resource or a resource group. Use - to read IDs from standard input, one per line.

Read-only fields and secrets are left out. Deleting an imported object leaves its resource in Azure. Standard error lists what
was left out, and the secrets to supply. Azure's credentials and endpoint come from the same variables as the operator's.

The exit code is 0 if everything was read, 1 if some resources were left out because of errors, and 2 if the import failed.`

// importReadRate is below the 25 a second at which ARM refills a principal's reads.
const importReadRate = 20

func newImportCommand() *cobra.Command {
	var (
		rulesDir    rulesDirFlag
		apiVersions []string
		bulkReads   bulkReadsFlag
	)
	cmd := &cobra.Command{
		Use:     "import ID...",
		Short:   "Print ARMResources that adopt existing resources",
		Long:    importHelp,
		Example: "  putless import /subscriptions/$AZURE_SUBSCRIPTION_ID/resourceGroups/shop > shop.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			versions, err := importVersions(apiVersions)
			if err != nil {
				return err
			}
			ids, err := importIDs(cmd.InOrStdin(), args)
			if err != nil {
				return err
			}
			catalog, err := rulesDir.catalog()
			if err != nil {
				return err
			}
			azure, err := importClient()
			if err != nil {
				return err
			}
			result, err := importer.Import(cmd.Context(), bulkReads.reader(azure), catalog, ids, versions)
			if err != nil {
				return err
			}
			return printImport(cmd, result)
		},
	}
	rulesDir.bind(cmd)
	bulkReads.bind(cmd)
	cmd.Flags().StringArrayVar(&apiVersions, "api-version", nil,
		"the api-`version` of the resources given and their children, or TYPE=VERSION for one type; repeatable (default the newest stable)")
	return withDiffExitCodes(cmd)
}

func importVersions(flags []string) (importer.Versions, error) {
	versions := importer.Versions{ByType: map[string]string{}}
	for _, flag := range flags {
		var err error
		if resourceType, version, forType := strings.Cut(flag, "="); forType {
			versions.ByType[strings.ToLower(resourceType)], err = version, errors.Join(checkType(resourceType), arm.CheckAPIVersion(version))
		} else {
			versions.Named, err = flag, arm.CheckAPIVersion(flag)
		}
		if err != nil {
			return versions, fmt.Errorf("--api-version: %w", err)
		}
	}
	return versions, nil
}

func importIDs(stdin io.Reader, args []string) ([]arm.ID, error) {
	var ids []arm.ID
	for _, arg := range args {
		text := []byte(arg)
		if arg == "-" {
			data, err := io.ReadAll(stdin)
			if err == nil {
				text, err = textutil.Decode(data)
			}
			if err != nil {
				return nil, fmt.Errorf("standard input: %w", err)
			}
		}
		for i, line := range strings.Split(string(text), "\n") {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			id, err := arm.ParseID(strings.TrimSuffix(line, "/"))
			if err == nil && strings.EqualFold(id.Type(), "Microsoft.Resources/subscriptions") {
				err = errors.New("a subscription cannot be imported: give the IDs of its resource groups")
			}
			if err != nil && arg == "-" {
				err = fmt.Errorf("standard input, line %d: %w", i+1, err)
			}
			if err != nil {
				return nil, err
			}
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, errors.New("no ID was given")
	}
	return ids, nil
}

func importClient() (*arm.Client, error) {
	var cfg operator.Config
	if err := cfg.ReadEnvironment(os.Getenv); err != nil {
		return nil, err
	}
	credential, err := azureCredential()
	if err != nil {
		return nil, err
	}
	cfg.ARM.Pacer = arm.NewPacer(arm.PacerOptions{ReadRate: importReadRate})
	azure, err := arm.NewClient(credential, cfg.ARM)
	if err != nil {
		return nil, fmt.Errorf("AZURE_RESOURCE_MANAGER_ENDPOINT: %w", err)
	}
	return azure, nil
}

func printImport(cmd *cobra.Command, result importer.Result) error {
	manifests, err := result.YAML()
	if err != nil {
		return err
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), manifests); err != nil {
		return err
	}
	list := func(heading string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), heading)
		}
		for _, line := range lines {
			fmt.Fprintln(cmd.ErrOrStderr(), " ", textutil.Escape(line))
		}
	}
	list("Not imported:", result.Notes)
	list("These secrets are not printed. Every PUT carries them over from Azure, so you need not supply them:", result.Secrets)
	list("Azure does not show these values, so a PUT cannot carry them, and may fail or erase them. Once the object is Ready, supply the ones that you use with spec.valuesFrom:", result.Hidden)
	list("Left out because of an error:", result.Failures)
	switch {
	case len(result.Failures) == 0:
		return nil
	case len(result.Objects) == 0:
		return errors.New("nothing could be imported")
	}
	return &exitError{code: exitFinding}
}
