#include "exec/executor/messages.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    POLL_MILLISECONDS = 20
};

static int transfer(const struct channel *channel, char *bytes, size_t size, short direction)
{
    while (size) {
        ssize_t moved = direction == POLLIN
                            ? recv(channel->socket, bytes, size, MSG_DONTWAIT)
                            : send(channel->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0) {
            bytes += moved;
            size -= (size_t)moved;
            continue;
        }
        if (!moved || (errno != EAGAIN && errno != EINTR))
            return EPIPE;
        struct pollfd ready = {channel->socket, .events = direction};
        if (poll(&ready, 1, channel->may_go_on ? POLL_MILLISECONDS : -1) <= 0 &&
            channel->may_go_on && !channel->may_go_on(channel->data))
            return ETIMEDOUT;
    }
    return 0;
}

int send_message(const struct channel *channel, const struct message *message)
{
    int failure = transfer(channel, (char *)&message->header, sizeof message->header, POLLOUT);
    return failure ? failure : transfer(channel, message->bytes, message->header.size, POLLOUT);
}

int receive_message(const struct channel *channel, struct message *message)
{
    message->bytes = NULL;
    int failure = transfer(channel, (char *)&message->header, sizeof message->header, POLLIN);
    if (failure)
        return failure;
    if (message->header.size > ELTOOL_EXECUTOR_MAX_BYTES)
        return EBADMSG;
    message->bytes = calloc(message->header.size + 1, 1);
    return message->bytes ? transfer(channel, message->bytes, message->header.size, POLLIN)
                          : ENOMEM;
}
