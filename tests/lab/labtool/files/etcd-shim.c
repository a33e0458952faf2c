/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Starts etcd 3.5, renaming the two flags that kubeadm spells the etcd 3.6 way. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static const char notify[] = "--watch-progress-notify-interval=";

    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--feature-gates=InitialCorruptCheck=true") == 0)
            argv[i] = "--experimental-initial-corrupt-check=true";
        else if (strncmp(argv[i], notify, sizeof notify - 1) == 0 &&
                 asprintf(&argv[i], "--experimental-%s", argv[i] + 2) < 0)
            return 1;
    execv("/usr/local/bin/etcd-3.5", argv);
    perror("etcd-3.5");
    return 1;
}
