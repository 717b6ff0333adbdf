package cluster

import (
	"cmp"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"
)

// Group is the body of the resource group's PUT.
func (c *Cluster) Group() armresources.ResourceGroup {
	return armresources.ResourceGroup{Location: &c.Spec.Location}
}

// Account is the body of the storage account's PUT.
func (c *Cluster) Account() armstorage.AccountCreateParameters {
	return armstorage.AccountCreateParameters{
		Location:   &c.Spec.Location,
		Kind:       new(armstorage.KindStorageV2),
		SKU:        &armstorage.SKU{Name: new(armstorage.SKUNameStandardLRS)},
		Properties: &armstorage.AccountPropertiesCreateParameters{AccessTier: new(armstorage.AccessTier(c.Spec.AccessTier))},
	}
}

// EditNetwork sets the address space, and leaves the subnets to whoever has made them.
func (c *Cluster) EditNetwork(network *armnetwork.VirtualNetwork) error {
	network.Location = cmp.Or(network.Location, &c.Spec.Location)
	network.Properties = cmp.Or(network.Properties, &armnetwork.VirtualNetworkPropertiesFormat{})
	network.Properties.AddressSpace = &armnetwork.AddressSpace{AddressPrefixes: []*string{&c.Spec.AddressSpace}}
	return nil
}

// EditSecurityGroup opens the API's port, and leaves the other rules as they are.
func (c *Cluster) EditSecurityGroup(group *armnetwork.SecurityGroup) error {
	group.Location = cmp.Or(group.Location, &c.Spec.Location)
	group.Properties = cmp.Or(group.Properties, &armnetwork.SecurityGroupPropertiesFormat{})
	rules := &group.Properties.SecurityRules
	at := slices.IndexFunc(*rules, func(rule *armnetwork.SecurityRule) bool { return *rule.Name == "api" })
	if at < 0 {
		at, *rules = len(*rules), append(*rules, &armnetwork.SecurityRule{Name: new("api"), Properties: &armnetwork.SecurityRulePropertiesFormat{}})
	}
	rule := (*rules)[at].Properties
	rule.Access, rule.Direction, rule.Protocol = new(armnetwork.SecurityRuleAccessAllow), new(armnetwork.SecurityRuleDirectionInbound), new(armnetwork.SecurityRuleProtocolTCP)
	rule.Priority, rule.DestinationPortRange = new(int32(100)), &c.Spec.APIPort
	rule.SourceAddressPrefix, rule.SourcePortRange, rule.DestinationAddressPrefix = new("*"), new("*"), new("*")
	return nil
}
