package rules_test

import (
	"fmt"
	"log"

	"github.com/putless/putless/pkg/rules"
)

func Example() {
	builtin := rules.Builtin().For("Microsoft.Sql/servers/outboundFirewallRules", "2021-11-01")
	set, err := builtin.With("my rules", []byte("sensitive: [/properties/contact]"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("rests at Ready:", set.Settled("Ready"))
	fmt.Println("masks the contact:", set.Sensitive("/properties/contact/email"))
	// Output:
	// rests at Ready: true
	// masks the contact: true
}
