"""A GAN learns to draw numbers from a normal distribution with mean 2."""

import torch
from torch import nn

torch.manual_seed(0)
generator = nn.Sequential(nn.Linear(4, 16), nn.ELU(), nn.Linear(16, 1))
critic = nn.Sequential(nn.Linear(1, 16), nn.LeakyReLU(0.2), nn.Linear(16, 1), nn.Sigmoid())
generator_optimizer = torch.optim.Adam(generator.parameters(), lr=0.005, betas=(0.5, 0.999))
critic_optimizer = torch.optim.Adam(critic.parameters(), lr=0.005, betas=(0.5, 0.999))
criterion = nn.BCELoss()
real_label, fake_label = torch.ones(64, 1), torch.zeros(64, 1)

for step in range(1, 101):
    real, fake = 2 + 0.5 * torch.randn(64, 1), generator(torch.randn(64, 4))

    # The critic's turn. `detach` keeps its backward out of the generator's graph.
    critic_optimizer.zero_grad()
    critic_loss = criterion(critic(real), real_label) + criterion(critic(fake.detach()), fake_label)
    critic_loss.backward()
    critic_optimizer.step()

    # The generator's turn, through the critic as it is now.
    generator_optimizer.zero_grad()
    generator_loss = criterion(critic(fake), real_label)
    generator_loss.backward()
    generator_optimizer.step()

    if step % 20 == 0:
        print(f"step {step}: critic's loss {critic_loss.item():.3f}, mean {fake.mean().item():.3f}")
