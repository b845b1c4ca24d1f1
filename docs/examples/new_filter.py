"""A new filter, from its formula to a trained model: each channel learns a band of frequencies."""

import spectral_gcn as sg
import torch


class BandConv(torch.nn.Module):
    """g(L)XW, where g(λ) = exp(−((λ − centre)/width)²) for each channel."""

    def __init__(self, inputs: int, outputs: int, degree: int = 12) -> None:
        super().__init__()
        self.degree = degree
        self.lin = torch.nn.Linear(inputs, outputs, bias=False)
        self.centre = torch.nn.Parameter(torch.zeros(outputs))
        self.log_width = torch.nn.Parameter(torch.full((outputs,), -1.0))

    def response(self, eigenvalues: torch.Tensor) -> torch.Tensor:
        return torch.exp(-(((eigenvalues - self.centre) / self.log_width.exp()) ** 2))

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        coefficients = sg.torch.chebyshev_coefficients(self.response, self.degree, like=x)
        return sg.torch.filter(edge_index, self.lin(x), coefficients)


torch.manual_seed(0)
data = sg.Dataset("karate").to_pyg()
x = torch.eye(data.num_nodes)
is_known = torch.isin(torch.arange(data.num_nodes), torch.tensor([0, 33]))

model = BandConv(data.num_nodes, len(data.classes))
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
for _ in range(100):
    optimizer.zero_grad()
    logits = model(x, data.edge_index)
    torch.nn.functional.cross_entropy(logits[is_known], data.y[is_known]).backward()
    optimizer.step()

accuracy = (model(x, data.edge_index).argmax(1) == data.y)[~is_known].float().mean()
print(f"From two labels, {accuracy:.0%} of the other members are placed right.")
