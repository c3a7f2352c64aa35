"""What the sweep times: a line for every public op and layer, written once for both libraries.

`n` is the size. A line's inputs are the names in `INPUTS`, and `c` is a copy of `x` to write to.
"""

import functools
import re

INPUTS = {
    "x": "torch.rand(n, n) * 0.8 + 0.1",
    "y": "torch.rand(n, n) * 0.8 + 0.1",
    "v": "torch.rand(n)",
    "flat": "torch.rand(n * n)",
    "square": "torch.rand(n, n) + n * torch.eye(n)",
    "cube": "torch.rand(8, n // 2, n // 2)",
    "columns": "torch.rand(n // 2, n, 1)",
    "triples": "torch.rand(n * n // 4, 3)",
    "rows": "torch.rand(n, 64)",
    "signal": "torch.rand(8, 16, n * n // 128 + 8)",
    "images": "torch.rand(8, 8, n // 8 + 4, n // 8 + 4)",
    "tokens": "torch.rand(n * n // 8192 + 2, 16, 64)",
    "heads": "torch.rand(2, 4, 2 * n, 16)",
    "mask": "torch.rand(n, n) > 0.5",
    "ints": "torch.randint(n, (n, n))",
    "labels": "torch.randint(n, (n,))",
    "chances": "torch.rand(n, n).softmax(1).detach()",
}
CONSTANT = {"chances"}

UNARY = """
abs acos asin atan ceil cos cosh erf exp exp2 expm1 floor log log10 log1p log2 nan_to_num neg
negative reciprocal relu round rsqrt sigmoid sign sin sinh sqrt square tan tanh trunc
"""
BINARY = """
add atan2 clamp clamp_max clamp_min clip div divide fmod mul multiply pow remainder sub subtract
true_divide
"""
COMPARING = "eq ge gt le lt ne floor_divide logical_and logical_or logical_xor"
REDUCING = "amax amin argmax argmin max mean median min norm prod std sum var count_nonzero"
ALONG = "argsort cumprod cumsum log_softmax logsumexp softmax sort"

# In a line, `$` stands for each of its names in turn.
OPS = [
    (UNARY, "x.$()", "c.$_()"),
    (BINARY, "x.$(y)", "c.$_(y)"),
    (COMPARING, "x.detach().$(y.detach())", "c.detach().$_(y.detach())"),
    ("add sub mul div remainder clamp_min lt", "x.$(0.5)"),
    ("pow", "x ** 2", "x ** 3", "(-x) ** 3", "x ** 0.5", "x ** -1", "x ** 2.5", "2 ** x"),
    ("add", "x + v", "x + v[:, None]", "x.T + y", "x + ints", "x.double() + y"),
    ("maximum minimum isclose allclose dist", "x.$(y)"),
    ("equal", "x.equal(x.clone())"),
    ("addcdiv addcmul lerp", "x.$(y, y)", "c.$_(y, y)"),
    ("bitwise_and bitwise_or bitwise_xor", "ints.$(ints)", "ints.clone().$_(ints)"),
    ("bitwise_not logical_not", "mask.$()", "mask.clone().$_()"),
    ("isfinite isinf isnan", "x.$()"),
    ("where", "torch.where(mask, x, y)"),
    ("masked_fill", "x.masked_fill(mask, 0)", "c.masked_fill_(mask, 0)"),
    (REDUCING, "x.$()", "x.$(dim=0)", "x.$(dim=1)"),
    (ALONG, "x.$(dim=0)", "x.$(dim=1)"),
    ("all any", "mask.$()", "mask.$(1)"),
    ("std_mean var_mean", "torch.$(x, 1)"),
    ("topk", "x.topk(5)", "flat.topk(5)", "x.topk(n // 2, dim=0)"),
    ("unique nonzero", "ints.$()"),
    ("bincount", "ints.view(-1).bincount()"),
    ("histogram", "x.detach().histogram(50)"),
    ("mm matmul", "x.$(y)", "x.$(y.T)"),
    ("matmul", "x @ columns", "cube @ cube[0]", "cube[0] @ cube", "v @ x"),
    ("bmm", "cube.bmm(cube)"),
    ("mv", "x.mv(v)"),
    ("dot", "flat.dot(flat)"),
    ("outer", "v.outer(v)"),
    ("addmm", "v.addmm(x, y)"),
    ("einsum", "torch.einsum('bij,bkj->bik', cube, cube)", "torch.einsum('ij,ij->i', x, y)"),
    ("tensordot", "torch.tensordot(cube, x[: n // 2], 1)"),
    ("cross", "triples.cross(triples.flip(0), 1)"),
    ("cdist", "torch.cdist(rows, rows + 1)", "torch.cdist(rows, rows + 1, p=1)"),
    ("det inverse", "(square / n).$()"),
    ("matrix_power", "(square / n).matrix_power(5)"),
    ("svd", "rows.svd().S"),
    ("linalg.det linalg.inv linalg.norm linalg.vector_norm", "torch.$(square / n)"),
    ("linalg.solve", "torch.linalg.solve(square, v)"),
    ("linalg.svd", "torch.linalg.svd(rows, full_matrices=False).S"),
    (
        "clone contiguous detach double half float int long bool cpu flatten ravel squeeze t",
        "x.$()",
    ),
    ("contiguous clone flatten", "x.T.$()"),
    ("diag diagonal trace tril triu tolist", "x.$()"),
    ("numpy", "x.detach().numpy()"),
    ("item", "x[0, 0].item()"),
    ("to type", "x.$(torch.float64)"),
    ("type_as expand_as reshape_as view_as", "x.$(y)"),
    ("view reshape", "x.$(-1, 2)"),
    ("transpose swapaxes movedim select", "x.$(0, 1)"),
    ("permute", "x.permute(1, 0)"),
    ("unsqueeze flip unbind", "x.$(1)"),
    ("roll chunk split repeat_interleave", "x.$(2, 1)"),
    ("repeat_interleave", "x.repeat_interleave(labels % 3, 0)"),
    ("repeat tile", "x.$(2, 2)"),
    ("expand broadcast_to", "v.$(n, n)"),
    ("sum_to_size", "x.sum_to_size(n)"),
    ("narrow unfold", "x.$(1, 2, 2)"),
    ("unflatten", "x.unflatten(1, (2, -1))"),
    ("as_strided", "x.as_strided((n - 1, n), (n, 1), 1)"),
    ("diag_embed", "v.diag_embed()"),
    ("t_ squeeze_ zero_ uniform_ normal_ bernoulli_ random_", "c.$()"),
    ("unsqueeze_ fill_", "c.$(1)"),
    ("copy_", "c.copy_(y)"),
    ("cat concat concatenate stack hstack vstack", "torch.$([x, y])"),
    ("meshgrid", "torch.meshgrid(v, v, indexing='ij')"),
    ("x[]", "x[1]", "x[1, 2]", "x[1:, ::2]", "x[labels]", "x[:, labels]", "x[labels, labels]"),
    ("x[]", "x[mask]", "rows[ints[:, :8]]", "x[[0, 2]]"),
    ("x[]=", "c[mask] = 0; c", "c[labels] = y; c", "c[1:] = y[1:]; c"),
    ("x[]=", "for i in range(8): ints[i, 1] += 1", "for i in range(8): c[i, 1] = v[i] * 2\nc"),
    ("gather", "x.gather(1, ints)"),
    ("take_along_dim", "x.take_along_dim(ints, 1)"),
    ("scatter scatter_add", "x.$(1, ints, y)", "c.$_(1, ints, y)"),
    ("index_select", "x.index_select(0, labels)", "x.index_select(1, labels)"),
    ("index_add", "x.index_add(0, labels, y)", "c.index_add_(0, labels, y)"),
    ("index_put_", "c.index_put_((labels,), y, accumulate=True)"),
    ("masked_select", "x.masked_select(mask)"),
    ("bernoulli", "x.bernoulli()"),
    ("multinomial", "x.multinomial(1)", "x.multinomial(5)", "x.multinomial(n, True)"),
    ("empty zeros ones eye rand randn", "torch.$(n, n)"),
    ("empty_like zeros_like ones_like rand_like randn_like", "torch.$(x)"),
    ("full_like randint_like normal", "torch.$(x, 3)"),
    ("new_empty new_ones new_zeros", "x.$(n, n)"),
    ("new", "x.new(n, n).zero_()"),
    ("byte char short", "x.$()"),
    ("new_full", "x.new_full((n, n), 2)"),
    ("full", "torch.full((n, n), 2.0)"),
    ("randint", "torch.randint(10, (n, n))"),
    ("arange randperm", "torch.$(n * n)"),
    ("linspace logspace", "torch.$(0, 1, n * n)"),
    ("tensor as_tensor asarray", "torch.$([[0.5] * n] * n)"),
    ("tensor", "torch.tensor([list(range(n))] * n)"),
    ("new_tensor", "x.new_tensor([[0.5] * n] * n)"),
    ("from_numpy from_dlpack", "torch.$(x.detach().numpy())"),
    ("F.one_hot", "F.one_hot(labels, n)"),
    ("F.normalize F.logsigmoid F.hardtanh", "$(x)"),
    ("F.cosine_similarity", "F.cosine_similarity(x, y)"),
    ("F.pad", "F.pad(images, (1, 1, 1, 1))", "F.pad(images, (1, 1, 1, 1), 'reflect')"),
    ("F.scaled_dot_product_attention", "$(heads, heads, heads, is_causal=True)"),
]

# A layer is made before the clock starts. Its names, its arguments, and what it is called with.
LAYERS = [
    ("Identity ReLU GELU Tanh Sigmoid LeakyReLU ELU SiLU Softplus Dropout Flatten", "", "x"),
    ("GELU", "'tanh'", "x"),
    ("Softmax LogSoftmax", "1", "x"),
    ("Unflatten", "1, (2, -1)", "x"),
    ("Linear", "n, n", "x"),
    ("LazyLinear LayerNorm RMSNorm BatchNorm1d", "n", "x"),
    ("Embedding", "n, 64", "ints[:, :8]"),
    ("Conv1d", "16, 16, 5", "signal"),
    ("Conv2d", "8, 16, 3, padding=1", "images"),
    ("Conv2d", "8, 8, 15, padding=7", "images"),
    ("Conv2d", "8, 8, 3, groups=8", "images"),
    ("ConvTranspose2d", "8, 8, 4, 2, 1", "images"),
    ("MaxPool1d", "2", "signal"),
    ("MaxPool2d AvgPool2d AdaptiveAvgPool2d", "2", "images"),
    ("Upsample", "scale_factor=2", "images"),
    ("Upsample", "scale_factor=2, mode='bilinear'", "images"),
    ("BatchNorm2d", "8", "images"),
    ("GroupNorm", "2, 8", "images"),
    ("Dropout2d ReLU6 LazyBatchNorm2d", "", "images"),
    ("LazyBatchNorm1d", "", "x"),
    ("LazyConv2d", "16, 3", "images"),
    ("InstanceNorm2d", "8", "images"),
    ("PixelShuffle ZeroPad2d ReflectionPad2d", "2", "images"),
    ("RNN LSTM GRU", "64, 64", "tokens"),
    ("RNNCell LSTMCell GRUCell", "64, 64", "rows"),
    ("MultiheadAttention", "64, 4", "tokens, tokens, tokens"),
    ("TransformerEncoderLayer", "64, 4, 128", "tokens"),
    ("TransformerDecoderLayer", "64, 4, 128", "tokens, tokens"),
    ("TransformerEncoder", "nn.TransformerEncoderLayer(64, 4, 128), 2", "tokens"),
    ("TransformerDecoder", "nn.TransformerDecoderLayer(64, 4, 128), 2", "tokens, tokens"),
    ("Transformer", "64, 4, 1, 1, 128", "tokens, tokens"),
    ("MSELoss L1Loss SmoothL1Loss HuberLoss BCELoss BCEWithLogitsLoss", "", "x, chances"),
    ("KLDivLoss", "reduction='batchmean'", "x, chances"),
    ("CrossEntropyLoss NLLLoss", "", "x, labels"),
    ("CrossEntropyLoss", "label_smoothing=0.1", "x, labels"),
]


@functools.cache
def lines():
    """For each line, the name that it stands for and the layer that it calls, if any."""
    found = {}
    for names, *patterns in OPS:
        for name in names.split():
            found |= {pattern.replace("$", name): (name, None) for pattern in patterns}
    for names, options, inputs in LAYERS:
        for name in names.split():
            found[f"nn.{name}({options})({inputs})"] = f"nn.{name}", f"nn.{name}({options})"
    return found


def step_for(torch, line, n, backward):
    """A function that runs the line once. With `backward`, None if nothing flows back from it."""
    _, layer = lines()[line]
    names = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "n": n}
    if re.search(r"\bc\b", line):
        line = f"c = x.clone()\n{line}"
    torch.manual_seed(0)
    for name in sorted(set(re.findall(r"\w+", line)) & set(INPUTS)):
        made = names[name] = eval(INPUTS[name], names)
        made.requires_grad_(backward and made.is_floating_point() and name not in CONSTANT)
    if layer:
        names["layer"], line = eval(layer, names), line.replace(layer, "layer")
    *statements, last = re.split(r"; |\n", line)
    body = [*statements, last if last.startswith("for ") else f"return {last}"]
    exec("def forward():\n " + "\n ".join(body), names)
    forward = names["forward"]
    if not backward:
        if layer:
            forward()  # a lazy layer makes its parameters now
            names["layer"].requires_grad_(False)
        return forward

    def first(result):
        return first(result[0]) if isinstance(result, tuple) else result

    sample = first(forward())
    if not getattr(sample, "requires_grad", False):
        return None
    leaves = [names[name] for name in INPUTS if name in names and names[name].requires_grad]
    leaves += names["layer"].parameters() if layer else []
    # Uneven, because under equal weights the gradient of a softmax or a norm is only rounding.
    seed = (torch.arange(sample.numel()) % 7 + 1).view(sample.shape).to(sample.dtype)
    return lambda: torch.autograd.grad(first(forward()), leaves, seed, allow_unused=True)
