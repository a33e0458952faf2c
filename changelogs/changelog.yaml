---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: The first release, with the playbooks ``audit``, ``reconcile``,
        ``rollback``, ``kubespray_preflight`` and ``kubeadm_upgrade``, their roles
        and modules. Reports, journals and upgrade notes have format 1.
    release_date: '2026-12-25'
  0.1.1:
    changes:
      bugfixes:
        - A control-plane host whose static pod is not named after its component no
          longer reads as ready.
        - A node is not ready if its registry's CA reached the system after the runtime
          started, and the runtime does not trust it.
        - A node that holds a wanted image only for another architecture is not ready.
        - '``reconcile`` repairs an overridden kubelet that runs on a host that has
          not joined.'
      release_summary: Three kinds of node no longer read as ready, so an audit that
        passed may now fail.
    release_date: '2026-12-25'
  0.2.0:
    changes:
      breaking_changes:
        - audit - A Node whose host was not read counts for ``kubelet-too-old`` and
          ``kubelet-too-new``. Upgrade its kubelet, delete the Node if it is gone,
          or waive the check with the Node's name in ``hosts``.
        - audit - A host that runs etcd as a static pod and has not joined has the
          role ``etcd``, whatever its groups. If it is to become a control plane,
          set ``lockstep_role=control_plane`` on it.
        - audit - A kubeadm patch counts only if the host's own ``kubeadm upgrade``
          is given it, and it writes exactly the host's present value. In an UpgradeConfiguration,
          set ``apply.patches`` for the first control plane and ``node.patches`` for
          the others.
        - audit - A misspelt variable, such as ``lockstep_target_verison`` or ``lockstep_target``,
          stops the run. Correct it, or rename it if it is your own.
        - audit - A target is unknown, and no longer ready, if the cluster's version
          cannot be read, as with workers under ``lockstep_root`` or hosts that have
          not joined. Include a control-plane host. Live workers that have joined
          ask the API server, and need no change.
        - audit - In a waiver's ``hosts``, ``worker-[10:13]`` is a range, and a name
          that is both a host's and a group's means the host. An empty list, ``!``,
          ``&``, ``~`` and ``[10-13]`` are errors. Name the hosts, or leave ``hosts``
          out to mean all.
        - 'audit - Settings that keep a component from starting are now blockers where
          the verdict was ready: a feature gate that no release has, a gate that is
          off while another needs it (from 1.35), etcd flags that 3.6 or 3.7 refuses,
          a removed API version in ``--runtime-config``, and a removed plugin in ``--disable-admission-plugins``.
          Correct the setting that the finding names before you upgrade.'
        - audit - The new check ``disk-space`` blocks an upgrade whose packages, images
          and copy of etcd do not fit above the kubelet's eviction threshold. Free
          the space that the finding names, such as old ``kubeadm-backup-*`` directories
          in ``/etc/kubernetes/tmp``.
        - audit - The new check ``kubeadm-arguments-invalid`` blocks on arguments
          that kubeadm would refuse, and on a config file or patches directory that
          a host lacks. Copy it to the host, or set the variable only for the hosts
          that have it. Unset a ``lockstep_kubeadm_config`` whose file is gone.
        - audit - The new check ``kubelet-checkpoint-invalid`` blocks if the CPU or
          memory manager's checkpoint is damaged or has another policy than the kubelet
          will have, and no repair restarts such a kubelet. Keep the old policy, or
          drain the node and delete the checkpoint.
        - audit - The new check ``node-name-duplicate`` blocks on two hosts that have
          a certificate for one Node. Reset the wrong one.
        - audit - With a target, ``config-drift`` blocks on every flag, volume or
          other setting that the upgrade would lose, under kubespray too. Log levels
          and settings that the target has dropped are exempt. Record each setting
          as the finding says, or waive the check where you mean to lose it.
        - audit - With a target, ``drain-blocked`` is a blocker for whatever would
          stop a drain, such as a closed budget, a pod with no controller or an emptyDir.
          Give the audit the upgrade's ``lockstep_drain_options``, or waive the object.
        - audit - With a target, the new check ``admission-refused`` blocks if a webhook,
          a policy, a quota or Pod Security refuses kubeadm's writes. A ``lockstep_kubeconfig``
          that may only read makes it unknown; give an administrator's, or waive it.
        - audit - ``cluster-unhealthy`` blocks on an etcd member that is down or never
          started. No control-plane or etcd host is restarted, or has a package changed,
          while another member is unhealthy. Bring the member back, or run ``etcdctl
          member remove``. These hosts must reach every member's client URL.
        - 'audit - ``kubeadm-version`` blocks an upgrade to 1.33 or later of a cluster
          without CoreDNS, such as kubespray''s with ``dns_mode: none``, because kubeadm''s
          preflight fails there. Have kubeadm ignore ``CoreDNSMigration`` and ``CoreDNSUnsupportedPlugins``
          (with kubespray, in ``kubeadm_ignore_preflight_errors``).'
        - 'audit - ``kubelet-args-invalid`` also blocks on a nested field of the wrong
          type, a value outside a fixed set such as ``swapBehavior: UnlimitedSwap``,
          and a label that ``--node-labels`` may not set. Correct the line that it
          names.'
        - 'audit - ``kubelet-args-invalid`` blocks on ``swapBehavior: LimitedSwap``
          on a host with cgroup v1, where the kubelet does not start. kubespray writes
          that value with ``kubelet_fail_swap_on: false``. Set ``NoSwap`` (with kubespray,
          in ``kubelet_swap_behavior``), or boot with cgroup v2.'
        - etcd - ``kubeadm_upgrade`` saves a snapshot of etcd in ``/var/lib/lockstep/snapshots``
          before the first control plane, and ``disk-space`` requires room for it.
          Set ``lockstep_etcd_snapshot_dir`` to move it, or ``lockstep_etcd_snapshot=false``
          to go without.
        - kubespray - A drop-in that starts another kubelet than kubespray's, such
          as a package's ``10-kubeadm.conf``, is a blocker. Remove it.
        - kubespray - From 2.26, a stored ``imageRepository`` that the inventory has
          left is a blocker unless the target's images are found there. Change it
          in the kubeadm-config ConfigMap before the upgrade.
        - kubespray - With a checkout, an assertion of kubespray's own that would
          stop the run is now a blocker, which quotes its message. It comes from ``kubespray-variable``
          if a variable causes it, and otherwise from the new check ``kubespray-assertion``.
          Do as the message says. With ``--limit``, that includes running kubespray's
          ``facts.yml`` first, and running the preflight with kubespray's ``ansible.cfg``,
          which names the fact cache.
        - kubespray - With a checkout, the audit renders the files that kubespray
          will write, and a fault in them counts and names its inventory variable.
          A file that cannot be rendered is unknown. Correct the variable that the
          finding names.
        - kubespray - Without a checkout, a fault in a node's file counts unless every
          release is known to end it. Run from the checkout, or set ``lockstep_kubespray_dir``.
        - modules - ``node_info`` no longer lists disruption budgets, so ``fleet_audit``
          alone skips ``drain-blocked``. Use the role ``audit``.
        - repairs - A cluster-wide finding that is waived for some of its hosts is
          not repaired. Remove the waiver to have it repaired.
        - repairs - A kubelet that runs static pods and has not joined keeps its drop-in,
          and ``kubelet-unit-overridden`` is only info there. If the host is to join,
          set ``lockstep_role`` on it, and remove the drop-in by hand.
        - repairs - A package change no longer refreshes the node's own package lists.
          Run ``apt-get update`` before you install from the new source by hand.
        - 'repairs - A pause image stays if it has a digest, or comes from a repository
          that is neither the cluster''s nor Kubernetes'' own. To replace it, set
          ``lockstep_pause_image`` or ``lockstep_image_repository``. Without a target,
          a tag newer than kubeadm''s stays too: set ``lockstep_target_version`` to
          replace it.'
        - repairs - A service is not restarted if any file that it loads has changed
          since it started, even by ``mv``, ``cp -p``, ``touch`` or ``chmod``. Run
          ``reconcile --check`` first. Where it names such a file, review the change
          and restart the service yourself.
        - repairs - After every restart, the Node must be seen Ready anew, or the
          host is restored. Allow about 20 s more for each host. A host whose running
          kubelet cannot reach the API server is not restarted, so restore that connection
          first.
        - repairs - Files under ``/usr`` and ``/lib`` are overridden from ``/etc``,
          and never edited. If an earlier release edited one, run ``reconcile`` again
          after its package's next update. If the repair is refused, use a copy under
          ``/etc`` in the file's place.
        - repairs - The kubelet's ``--register-schedulable=false`` is no longer removed.
          Replace it with a taint in ``registerWithTaints``.
        - repairs - ``reconcile`` removes a kubelet flag or feature gate only if the
          target refuses it. To remove one before an upgrade, set ``lockstep_target_version``.
        - repairs - ``rollback`` undoes the last run that changed any host of the
          play, and no longer each host's own last run. It changes nothing while a
          host cannot be read. Use ``--limit`` to leave such a host out, or to undo
          an older run on hosts that the last one did not change.
        - reports - A diff has the changed words with their keys, not whole lines.
          For the whole change, compare the file with its backup on the node.
        - reports - Results and reports show a setting's value, and the parts of a
          URL, only if they are known to be harmless. A script that needs another
          value from ``kubelet.args`` or the saved facts must read it from the node.
        - 'reports - The reports of a failed run say ``blocked``, and those of an
          interrupted run ``unknown``, with ``failed: true`` and a failing ``run``
          case in ``junit.xml``. A program that needs only the audit''s result should
          read ``counts`` or ``findings``.'
        - reports - With ``lockstep_from_reports``, a host is unknown if its newest
          attempt did not read it, or changed it and did not read it again. Audit
          the host again, or leave the newer report out.
        - reports - ``inventory.patch`` has no context lines, which could hold secrets.
          Apply it with ``git apply --unidiff-zero``. An edit of a line that may hold
          a secret is left out of the patch; make it by hand, as its finding says.
        - roles - A cordon is lifted only after the kubelet has renewed its Lease,
          and a run holds a Lease of its own. If you set ``lockstep_kubeconfig``,
          allow its credentials to get Leases in ``kube-node-lease`` and to manage
          the Lease ``kube-system/lockstep``.
        - roles - A refused repair fails ``reconcile``. Remove the cause, waive the
          finding, or leave it out with ``lockstep_fix``. With ``lockstep_fail_on=never``
          it is only reported.
        - roles - A second run that would change the same cluster is refused. Start
          such jobs one after the other.
        - roles - The hosts at fault fail in Ansible's recap, and no longer the inventory's
          first host. A ``rescue`` that expects the first host should read ``lockstep_report.hosts_at_fault``.
        - roles - ``reconcile`` and ``rollback`` are no longer tagged ``always``.
          To run them under ``--tags``, add ``lockstep_repair`` or ``lockstep_rollback``.
        - upgrade - After each node, its static pods and the DaemonSet pods that were
          ready must be ready again, and a new sandbox must start, or the run stops
          and names the pod. Allow the upgrade's credentials to create a pod in kube-system.
        - upgrade - An UpgradeConfiguration in ``lockstep_kubeadm_config`` is passed
          to kubeadm as ``--config``. Move ``--patches``, ``--etcd-upgrade`` and the
          other flags that kubeadm refuses beside it from ``lockstep_kubeadm_options``
          into that file.
        - upgrade - ``kubeadm_upgrade`` tries the target's kubeadm and kubelet, and
          stops if one refuses. To go on regardless, waive ``rehearsal-refused``.
        - upgrade - ``lockstep_drain_options`` and ``lockstep_drain_timeout`` are
          those of the drained host. If you set them only on the inventory's first
          host, move them to a group of all nodes.
      bugfixes:
        - audit - A finding about a containerd setting in the wrong table names the
          key and the table.
        - audit - A host that the inventory lists under two names is judged, repaired
          and upgraded once.
        - audit - A kubeadm config file that spells ``kind`` or ``apiVersion`` with
          other capitals is no longer a blocker.
        - audit - A proxy that ``DefaultEnvironment=`` in ``/etc/systemd/system.conf``
          gives the runtime is used by the registry probes.
        - audit - A repository that ``dnf5 config-manager setopt`` has disabled is
          no longer said to lack the packages. Excludes in ``repos.override.d`` count
          as holds.
        - audit - A worker that goes from 1.34 straight to 1.36 keeps ``--pod-infra-container-image``,
          on which its kubelet exits. The flag is now reported, and ``reconcile``
          removes it.
        - audit - A worker's images are probed through sealos' image-cri-shim, as
          its kubelet pulls them.
        - audit - An audit no longer starts a stopped runtime through its systemd
          socket.
        - audit - An image whose layer or configuration is missing from the registry,
          or whose blob store the node cannot reach, is no longer taken to be pullable.
        - audit - Before CRI-O 1.35, networks in ``insecure_registries`` and loopback
          addresses count as insecure in the probe.
        - audit - The advice to delete a control-plane Node says to remove its etcd
          member first.
        - audit - The commands that ``cri-socket-mismatch`` and ``certificate-expiry``
          suggest name the Node, in place of ``NAME``.
        - audit - The options of ``fleet_audit`` win over the inventory, and its waivers
          may name groups.
        - audit - The registry probe asks for the scope that a bearer challenge names,
          as Harbor's proxy projects need. It tries again after a 429 that names no
          wait, and begins with ``HEAD`` where containerd does.
        - audit - The release data has the gates that 1.36 and 1.37 add, lock and
          remove.
        - audit - The roles accept ``lockstep_versions`` and ``lockstep_registry_auth``
          as YAML in a string.
        - audit - Under dockershim, the kubelet's built-in pause image is not needed
          on a host that has yet to join.
        - audit - With ``gpgcheck=1``, ``package-unavailable`` blocks when dnf could
          not verify the packages, as when the new minor's ``gpgkey`` does not exist.
        - audit - With cri-dockerd, an edit of ``daemon.json`` that Docker has not
          loaded is reported as ``runtime-restart-pending``.
        - audit - YAML aliases, very long paths or lists, looping links and long runs
          of spaces in a node's files no longer stall a run.
        - audit - ``config-drift`` no longer reports a kubelet setting that a flag
          overrides, or that ``cgroup-driver-mismatch`` or ``host-unsupported`` reports
          already.
        - audit - ``upgrade-path`` no longer proposes a patch release that the package
          source lacks, and it comes first in the report.
        - images - ``images.txt`` has the images of every step to the target, and
          no longer lists new images under ``gcr.io/google-containers``, which lacks
          them.
        - kubespray - A pause tag with a digest is no longer taken for an older one,
          and no patch removes the digest.
        - kubespray - A run that broke off after it replaced the kubelets passes the
          gate again.
        - kubespray - Checksums from ``-e`` and from ``containerd_checksum`` count.
        - reconcile - Where a containerd drop-in repeats the main file's pause image,
          as NVIDIA's does, both are changed.
        - repairs - A failure of dnf is reported with its reason. With dnf 5, a version
          lock moves also where the repository excludes the package.
        - repairs - A kubelet drop-in keeps its own ``Restart=``. It is left alone
          if kubeadm's arguments would stop a static pod, or change a working CRI
          socket or cgroup driver.
        - repairs - A kubelet flag that has a new name is renamed and keeps its value.
          A locked feature gate stays where it has the allowed value.
        - repairs - A module no longer continues an interrupted repair that needs
          a drained node.
        - repairs - A repair can read the files that it brings into effect, such as
          those of ``--config-dir``.
        - repairs - A restore or a rollback no longer starts the kubelet with a flag
          that was in its files but never in effect.
        - repairs - A running dpkg or rpm is waited for, and is not reported as an
          unfinished installation.
        - repairs - A service that fails to start is reported with its own reason.
          Once its files are mended, ``reconcile`` and ``rollback`` go on.
        - repairs - Check mode and the upgrade's gate see the faults that a repair
          would uncover.
        - repairs - Check mode no longer expects a Node that is not Ready to come
          back from a restart that repairs no blocker.
        - repairs - Pruning the journal keeps each file's original in ``/var/lib/lockstep/originals``.
        - repairs - The image service endpoint moves with the CRI socket. An unusual
          socket that kubeadm also has on record is not moved while it is down.
        - reports - A ``run:`` line can be pasted as it is, and repairs only its own
          finding.
        - reports - A repair that failed before it changed anything is no longer called
          "repair undone".
        - reports - A saved report with a fact that this release does not know is
          refused. Dropping the fact could turn the verdict to ready.
        - upgrade - An interrupted drain stops and lifts its own cordon. A blocked
          drain leaves the cordon of a half-upgraded node. A drain that kubectl refuses
          names ``lockstep_drain_options``.
        - upgrade - The audit judges exactly the arguments, config file and patches
          that kubeadm gets. It used to count on patches that kubeadm never got, so
          an upgrade could drop the encryption of Secrets.
        - upgrade - The package manager's lock, the check for free space and all downloads
          come before the drain.
        - upgrade - ``/var/lib/lockstep/upgrade.log`` is written while kubeadm runs,
          and kubeadm's reason for failing is quoted whole. If kubeadm fails before
          it changes etcd, its partial copy of etcd is removed.
      minor_changes:
        - audit - A ``hosts.toml`` that containerd would drop is a warning, by the
          rules of the installed and the target release. If an image cannot be pulled
          without it, the finding about that image names the file and line.
        - audit - A containerd runtime other than the default one is a warning if
          containerd 2 lacks its shim.
        - audit - A waiver can name one API object with ``object``, and each finding
          in ``report.json`` has that key.
        - audit - One 429 or 500 from the API server is retried.
        - audit - The new check ``kubeadm-preflight`` finds what would stop ``kubeadm
          init`` or ``join``, such as leftover files, a port that is taken, and a
          kubelet unit without kubeadm's drop-in.
        - audit - The new check ``path-missing`` blocks when the kubelet, a static
          pod or the stored configuration names a file that the host lacks, or that
          the pod does not mount.
        - audit - The new check ``release-fault`` reports known faults of particular
          releases of kubespray, Kubernetes, the runtimes, runc, crun and crictl,
          with the way out and the public source. It can block a run that passed before.
        - audit - The new check ``static-pod-invalid`` finds manifests with a field
          of the wrong type, and references to the API that kubelet 1.34 refuses.
        - audit - The new check ``webhook-at-risk`` warns of a webhook that fails
          closed and whose backends one drain would take away.
        - audit - When one fault keeps other checks from judging a host, the report
          lists those checks under ``skipped`` as "hidden by" the check that reports
          the fault. They used to look like passes. They do not make a report incomplete.
        - audit - ``api-removed`` warns of clients that still call an API that the
          target drops, from each API server's own metrics.
        - audit - ``cluster-unhealthy`` warns of a kube-proxy or CoreDNS pod that
          keeps crashing or gets no network.
        - audit - ``insecure_registries`` is a warning on CRI-O 1.35, which ignores
          it. containerd's deprecated ``registry.mirrors`` and ``registry.configs.*.tls``
          are info while they work.
        - audit - ``join-endpoint-unreachable`` follows ``cluster-info`` and ``controlPlaneEndpoint``
          from each host that has not joined.
        - audit - ``kubeadm-config-api`` checks the type of every field, the values
          that kubeadm validates, kubeadm's own feature gates, and comments that kubeadm
          takes for a document.
        - audit - ``kubeadm-input-unreadable`` finds a mirror pod without kubeadm's
          annotation, CoreDNS objects from which kubeadm cannot read a version or
          a Corefile, and a CA key that cannot be used.
        - audit - ``package-unavailable`` warns when the package source's signing
          key expires within 30 days. An expired key is named as such, with the way
          to renew it.
        - audit - ``runtime-config-invalid`` covers what CRI-O refuses in ``registries.conf``
          and its drop-ins, what Docker refuses in ``daemon.json``, and a snapshotter
          that containerd lacks. No repair restarts a runtime with such a file.
        - docs - The page of each check lists all of its severities, what repairs
          it, what hides it, and the kubespray variables behind it.
        - etcd - The new checks ``etcd-alarm``, ``etcd-quota`` and ``etcd-version``
          judge a stacked or an external etcd. The upgrade asks for alarms and the
          quota again before each control plane.
        - etcd - The role and the playbook ``etcd_snapshot`` save a verified snapshot
          ahead of kubespray, and ``docs/etcd.md`` gives the restore.
        - images - All images that a registry lacks are one finding. A missing pause
          image is listed with them, and is still waived by ``pause-image-unavailable``.
        - kubespray - With ``lockstep_rehearse=true``, the gate gives the files that
          kubespray will write to the target's programs.
        - kubespray - ``inventory.patch`` sets or adds the variables that make ``lockstep_pause_image``
          and ``lockstep_image_repository`` last, and the report gives the command
          that applies it.
        - mirror - The playbook and role ``mirror`` copy the images of every step
          with skopeo, from the inventory or a saved list, or through a directory.
        - mirror - The report directory gets ``mirror.json``, with each image's source
          and destination and each step's packages.
        - modules - The modules that change a host form the action group ``lockstep.k8s.repair``,
          so ``module_defaults`` can set ``fail_on_refusal`` for all of them.
        - rehearse - The new playbook and role try the upgrade with the target's own
          kubeadm, kubelet and control plane, and show the files that it will change.
        - repairs - The modules that change a node have the option ``fail_on_refusal``.
        - reports - All reports say what a run did to each node, the versions before
          and after, and what it left, such as a cordon. ``report.json`` has the new
          keys ``run``, ``after_repairs``, ``target_runtimes`` and, in a finding,
          ``command``.
        - reports - For a target several minor versions ahead, the report opens with
          the route. Each step has the patch release that the package source offers
          to all hosts, or its release of kubespray, and lists what must be repaired
          before it.
        - reports - In ``report.html`` each finding carries its check's explanation,
          and no version breaks across lines.
        - reports - In check mode the reports give both today's state and what the
          planned repairs would leave.
        - reports - The verdict names the version of ``lockstep_target_runtime_version``.
        - roles - Each role lists its variables, commented out, in ``defaults/main.yml``.
        - roles - The roles honour ``no_log``, and give AWX ``lockstep_verdict`` and
          ``lockstep_counts`` as statistics.
        - roles - With ``-vvv``, an unexpected error shows its traceback.
        - upgrade - A drain that is waiting says for what. One that cannot succeed
          is refused before the Node is cordoned.
        - upgrade - A worker stays cordoned for a shorter time. kubectl is now installed
          with kubeadm, before the drain.
        - upgrade - After each control plane, ``kubeadm_upgrade`` verifies that no
          setting was lost and that Secrets can be read. It puts a lost setting back,
          names it and the old manifest, and stops.
        - upgrade - The tags ``lockstep_repair``, ``lockstep_control_plane`` and ``lockstep_kubelet``
          select the parts of an upgrade.
        - upgrade - With ``lockstep_through_minors=true``, ``kubeadm_upgrade`` makes
          one upgrade for each minor version up to the target. A run that is resumed
          keeps the route, and ``lockstep_between_minors`` names a task file to run
          between the steps.
        - variables - ``lockstep_versions`` also takes ``runc``, ``crun`` and ``crictl``.
      release_summary: The audit asks the API server and etcd too, and ``rehearse``
        tries the target's own programs. ``kubeadm_upgrade`` saves a snapshot first
        and can walk several minor versions, and ``mirror`` fills a private registry.
        Reports, journals and upgrade notes keep format 1. Several defaults are stricter,
        so read the upgrade steps before you run it.
      security_fixes:
        - reports - File names in a diff reach the terminal escaped.
        - reports - Secrets with innocent names, such as a URL's query or a token
          in a package source's path, no longer reach diffs, results or reports. Treat
          the reports and logs of earlier releases as confidential. Their facts are
          masked when they are judged again.
        - roles - A killed run no longer leaves the registry password or the nodes'
          files readable on the controller.
    release_date: '2026-12-31'
