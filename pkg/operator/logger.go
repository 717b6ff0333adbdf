package operator

import (
	"slices"

	"github.com/go-logr/logr"
)

// lazily returns a logger that passes its values on only when it has something to say.
// controller-runtime derives three loggers for each sync, zap encodes the values of each at once, and a sync at rest logs nothing.
func lazily(log logr.Logger) logr.Logger {
	if log.GetSink() == nil {
		return log
	}
	return log.WithSink(&lazySink{LogSink: log.WithCallDepth(1).GetSink()})
}

type lazySink struct {
	logr.LogSink
	// values follow those of the parent, which is nil at the root.
	parent *lazySink
	values []any
}

func (s *lazySink) all() []any {
	if s == nil {
		return nil
	}
	return append(s.parent.all(), s.values...)
}

func (s *lazySink) WithValues(values ...any) logr.LogSink {
	return &lazySink{s.LogSink, s, slices.Clone(values)}
}

func (s *lazySink) WithName(name string) logr.LogSink {
	return &lazySink{s.LogSink.WithName(name), s.parent, s.values}
}

func (s *lazySink) Info(level int, message string, values ...any) {
	s.LogSink.WithValues(s.all()...).Info(level, message, values...)
}

func (s *lazySink) Error(err error, message string, values ...any) {
	s.LogSink.WithValues(s.all()...).Error(err, message, values...)
}
