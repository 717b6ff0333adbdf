package simulation

const stackID = "x"
