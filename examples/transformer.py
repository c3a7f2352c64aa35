"""An encoder and a decoder learn to reverse four digits."""

import torch
from torch import nn

torch.manual_seed(0)
START, LENGTH, WIDTH = 10, 4, 32


class Reverser(nn.Module):
    def __init__(self):
        super().__init__()
        self.digits = nn.Embedding(11, WIDTH)
        self.places = nn.Parameter(torch.randn(LENGTH, WIDTH))
        self.body = nn.Transformer(WIDTH, 4, 1, 1, 64, dropout=0.0, batch_first=True)
        self.head = nn.Linear(WIDTH, 10)

    def forward(self, source, so_far):
        source, so_far = (self.digits(x) + self.places[: x.shape[1]] for x in (source, so_far))
        future = nn.Transformer.generate_square_subsequent_mask(so_far.shape[1])
        return self.head(self.body(source, so_far, tgt_mask=future))


model = Reverser()
print(sum(parameter.numel() for parameter in model.parameters()), "parameters")
optimizer = torch.optim.AdamW(model.parameters(), lr=0.005)
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=80)
for step in range(1, 81):
    source = torch.randint(10, (32, LENGTH))
    target = source.flip(1)
    so_far = nn.functional.pad(target[:, :-1], (1, 0), value=START)
    loss = nn.functional.cross_entropy(model(source, so_far).flatten(0, 1), target.flatten())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    scheduler.step()
    if step % 20 == 0:
        print(f"step {step}: loss {loss.item():.3f}")

model.eval()
source, so_far = torch.tensor([[2, 0, 1, 8]]), torch.tensor([[START]])
with torch.no_grad():
    for _ in range(LENGTH):
        so_far = torch.cat([so_far, model(source, so_far)[:, -1:].argmax(-1)], dim=1)
print(source[0].tolist(), "->", so_far[0, 1:].tolist())
