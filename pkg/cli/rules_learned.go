package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/cli/internal/suggest"
)

// suggestLearned reads status alone, and so needs neither an Azure credential nor the operator's key.
func (s *subjectFlags) suggestLearned(cmd *cobra.Command) ([]*suggest.Suggestion, error) {
	if err := refuseFlags(cmd, fileFlags, "two JSON files"); err != nil {
		return nil, err
	}
	catalog, err := s.rulesDir.catalog()
	if err != nil {
		return nil, err
	}
	api, err := s.apiClient()
	if err != nil {
		return nil, err
	}
	fleet, unread, err := suggest.ListFleet(cmd.Context(), api, s.namespace)
	if err != nil {
		return nil, err
	}
	suggestions, leftOut, err := suggest.FromLearned(catalog, fleet)
	for _, note := range slices.Concat(unread, leftOut) {
		fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
	if errors.Is(err, suggest.ErrNothingLearned) {
		return nil, &exitError{code: exitFinding, cause: fmt.Errorf("%w (objects read: %d)", err, len(fleet))}
	}
	return suggestions, err
}
