# SPDX-License-Identifier: GPL-3.0-or-later
"""The API objects that rows plant."""


def resource(api_version, kind, name, namespace="default", **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **body}


def template(name, container=None, **spec):
    containers = [{"name": "main", "image": "registry.k8s.io/placeholder:1", **(container or {})}]
    spec = {"containers": containers, "terminationGracePeriodSeconds": 0, **spec}
    return {"metadata": {"name": name, "labels": {"app": name}}, "spec": spec}


def pod(name, container=None, **spec):
    return {"apiVersion": "v1", "kind": "Pod", **template(name, container, **spec)}


def workload(kind, name, container=None, **spec):
    body = {"selector": {"matchLabels": {"app": name}}, "template": template(name, container, **spec)}
    return resource("apps/v1", kind, name, spec=body)


def budget(name, app, **spec):
    return resource("policy/v1", "PodDisruptionBudget", name, spec={"selector": {"matchLabels": {"app": app}}, **spec})


def webhook(name, group, resources, ca_bundle="", **more):
    """A webhook that fails closed, on the Service of the same name."""
    hook = {
        "name": f"{name}.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 3,
        "clientConfig": {"service": {"namespace": "default", "name": name, "port": 8443}, "caBundle": ca_bundle},
        "rules": [
            {"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": [resources]}
        ],
    }
    return resource("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name, webhooks=[hook | more])


def service(name):
    return resource("v1", "Service", name, spec={"selector": {"app": name}, "ports": [{"port": 8443}]})
