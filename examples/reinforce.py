"""REINFORCE learns to walk to the end of a corridor. No gradient passes through the walk itself."""

import torch
from torch import nn
from torch.distributions import Categorical

torch.manual_seed(0)
CELLS = 6
policy = nn.Sequential(nn.Linear(CELLS, 16), nn.Tanh(), nn.Linear(16, 2))
optimizer = torch.optim.Adam(policy.parameters(), lr=0.01)

lengths = []
for episode in range(1, 61):
    place, log_chances = 0, []
    while place < CELLS - 1 and len(log_chances) < 30:
        choice = Categorical(logits=policy(torch.eye(CELLS)[place]))
        action = choice.sample()
        log_chances.append(choice.log_prob(action))
        place = max(place + (1 if action.item() else -1), 0)

    # Make this walk's choices likelier if it was shorter than usual, and otherwise less likely.
    recent = lengths[-10:] or [30]
    advantage = sum(recent) / len(recent) - len(log_chances)
    loss = -advantage * torch.stack(log_chances).sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

    lengths.append(len(log_chances))
    if episode % 15 == 0:
        print(f"episode {episode}: {sum(lengths[-15:]) / 15:.1f} steps on average")
