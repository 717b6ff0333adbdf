- type: Example.Simulated/widgets
  ignore: [/properties/seenAt]
  preserve: [/tags/support, /properties/network, /properties/rules]
