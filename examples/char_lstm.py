"""A character-level LSTM learns a sentence, with backpropagation cut off after each piece."""

import torch
from torch import nn

torch.manual_seed(0)
text = "a leaf keeps its gradient, and a view keeps its base. " * 12
letters = sorted(set(text))
data = torch.tensor([letters.index(letter) for letter in text]).view(4, -1)


class CharLSTM(nn.Module):
    def __init__(self, width=32):
        super().__init__()
        self.embed = nn.Embedding(len(letters), 8)
        self.lstm = nn.LSTM(8, width, num_layers=2, dropout=0.1, batch_first=True)
        self.head = nn.Linear(width, len(letters))

    def forward(self, tokens, state=None):
        hidden, state = self.lstm(self.embed(tokens), state)
        return self.head(hidden), state


model = CharLSTM()
print(model)
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
for epoch in range(8):
    state = None
    for start in range(0, data.shape[1] - 16, 16):
        scores, state = model(data[:, start : start + 16], state)
        loss = nn.functional.cross_entropy(scores.mT, data[:, start + 1 : start + 17])
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        state = tuple(part.detach() for part in state)  # keep the values, drop the history
    print(f"epoch {epoch}: loss {loss.item():.3f}")

model.eval()
token, state, written = data[:1, :6], None, text[:6]
with torch.no_grad():
    for _ in range(30):
        scores, state = model(token, state)
        token = scores[:, -1:].argmax(-1)
        written += letters[token.item()]
print(written)
