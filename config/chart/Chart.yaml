apiVersion: v2
name: putless
description: Keeps Azure resources as declared, and sends a PUT only when something changed
version: 0.1.0
