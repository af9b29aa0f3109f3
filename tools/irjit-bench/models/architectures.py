"""The models. Each function takes a `layers.Model` and its input."""


def mlp(m, x):
    for _ in range(3):
        x = m.relu(m.linear(x, 1024))
    return m.linear(x, 10)


def resnet(m, x):
    """A stem and four residual blocks, each of which halves the image."""
    x = m.relu(m.batch_norm(m.conv(x, 64, 7, stride=2)))
    for filters in (64, 128, 256, 512):
        y = m.relu(m.batch_norm(m.conv(x, filters, 3, stride=2)))
        y = m.batch_norm(m.conv(y, filters, 3))
        x = m.relu(m.add(y, m.batch_norm(m.conv(x, filters, 1, stride=2))))
    return m.linear(m.global_mean(x), 1000)


def depthwise_cnn(m, x):
    """Eight inverted residual blocks, as in MobileNetV2."""
    x = m.relu(m.batch_norm(m.conv(x, 16, 3, stride=2)))
    for filters in (24, 32, 64, 160):
        for stride in (2, 1):
            wide = 6 * x.shape[1]
            y = m.relu(m.batch_norm(m.conv(x, wide, 1)))
            y = m.relu(m.batch_norm(m.conv(y, wide, 3, stride, groups=wide)))
            y = m.batch_norm(m.conv(y, filters, 1))
            x = m.add(x, y) if stride == 1 else y
    return m.linear(m.global_mean(x), 1000)


def encoder(m, x):
    """Four layers of a transformer, with 12 heads."""
    (tokens, width), heads = x.shape, 12
    depth = width // heads

    def project(x, *axes):
        return m.transpose(m.reshape(m.linear(x, width), tokens, heads, depth), *axes)

    for _ in range(4):
        q, k, v = project(x, 1, 0, 2), project(x, 1, 2, 0), project(x, 1, 0, 2)
        weights = m.softmax(m.scale(m.batch_matmul(q, k), depth**-0.5))
        mixed = m.reshape(m.transpose(m.batch_matmul(weights, v), 1, 0, 2), tokens, width)
        x = m.layer_norm(m.add(x, m.linear(mixed, width)))
        x = m.layer_norm(m.add(x, m.linear(m.gelu(m.linear(x, 4 * width)), width)))
    return x


# Each model's input shape and architecture.
MODELS = {
    "mlp_batch_1": ((1, 784), mlp),
    "mlp_batch_64": ((64, 784), mlp),
    "resnet_224": ((1, 3, 224, 224), resnet),
    "depthwise_cnn_224": ((1, 3, 224, 224), depthwise_cnn),
    "encoder_128x384": ((128, 384), encoder),
}
