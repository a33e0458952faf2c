/* SPDX-License-Identifier: GPL-3.0-or-later */
/* NOT CoreDNS: serves no DNS. Answers HTTP 200 on the ports that CoreDNS's probes use. */
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

static const char reply[] = "HTTP/1.0 200 OK\r\nContent-Length: 16\r\n\r\nlab placeholder\n";

static void leave(int number) { _exit(number != SIGTERM); }

int main(void) {
    const int ports[2] = {8080, 8181};
    struct timeval patience = {.tv_sec = 1};
    struct pollfd doors[2];
    char request[4096];

    signal(SIGTERM, leave);
    for (int i = 0; i < 2; i++) {
        struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(ports[i])};
        int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        if (bind(fd, (struct sockaddr *)&address, sizeof address) || listen(fd, 16)) {
            perror("listen");
            return 1;
        }
        doors[i] = (struct pollfd){.fd = fd, .events = POLLIN};
    }
    fputs("lab placeholder: HTTP on 8080 and 8181, no DNS\n", stderr);
    while (poll(doors, 2, -1) > 0)
        for (int i = 0; i < 2; i++) {
            int peer = doors[i].revents ? accept(doors[i].fd, NULL, NULL) : -1;
            if (peer < 0)
                continue;
            setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
            if (recv(peer, request, sizeof request, 0) > 0)
                send(peer, reply, sizeof reply - 1, MSG_NOSIGNAL);
            close(peer);
        }
    return 1;
}
