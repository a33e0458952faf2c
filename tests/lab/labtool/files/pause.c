/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Holds a pod's namespaces open. kubeadm's upgrade health check runs it with -v. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    sigset_t stop;
    int received;

    if (argc > 1 && strcmp(argv[1], "-v") == 0)
        return puts("lab pause") < 0;
    signal(SIGCHLD, SIG_IGN); /* the kernel reaps orphans */
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    return sigwait(&stop, &received);
}
