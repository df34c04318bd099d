"""What the app writes: experiments and exports."""
