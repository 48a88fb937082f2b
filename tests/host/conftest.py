import pytest


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    """Commands write where they are run, and a board's backups go to the user's data folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "art1.host.training.board_backup.user_data_path", lambda name: tmp_path / name
    )
