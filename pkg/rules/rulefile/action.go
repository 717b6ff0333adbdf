package rulefile

import (
	"regexp"

	"go.yaml.in/yaml/v3"
)

var (
	actionSyntax = regexp.MustCompile(`^[A-Za-z][\w-]{0,127}$`)
	// changingVerb catches a rule that is plainly wrong. That any other action only reads rests on the rule's ADR.
	changingVerb = regexp.MustCompile(`(?i)generate|rotate|renew|revoke|delete|purge|failover|^(` +
		`add|apply|approve|attach|backup|begin|cancel|capture|change|clear|convert|create|deallocate|detach|disable|enable|execute|export|flush|force|` +
		`import|install|invoke|migrate|move|pause|power|promote|publish|reboot|redeploy|refresh|reimage|remove|reset|restart|restore|resume|run|scale|` +
		`set|start|stop|suspend|swap|sync|trigger|update|upgrade)`)
)

func (p *parser) readAction(node *yaml.Node) Text {
	switch name, ok := p.text(node, "the name of an action, such as sharedKeys"); {
	case !ok:
	case !actionSyntax.MatchString(name):
		p.problem(node, "an action is one word, such as sharedKeys, and %.80q is not", name)
	case changingVerb.MatchString(name):
		p.problem(node, "readActions is for actions that change nothing, and the name %.80q says otherwise", name)
	}
	return Text{node.Value, node.Line}
}
