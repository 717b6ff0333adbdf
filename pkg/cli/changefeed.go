package cli

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/reconciler"
)

func addChangeFeedFlags(flags *pflag.FlagSet, settings *operator.Settings) {
	flags.Func("change-feed", "the `feed` to poll, so that a change made in Azure is noticed before the next sync: none or resource-graph (default none)", func(text string) (err error) {
		settings.ChangeFeed, err = reconciler.ParseChangeFeed(text)
		return err
	})
	flags.Func("change-feed-interval", "the `time` between two polls of the change feed (default 10s)", func(text string) (err error) {
		if settings.ChangeFeedInterval, err = time.ParseDuration(text); err != nil || settings.ChangeFeedInterval < time.Second {
			return errors.New("it must be a duration of 1s or more, such as 30s")
		}
		return nil
	})
}
