- type: Example.Simulated/widgets
  ignore: [/properties/seenAt]
